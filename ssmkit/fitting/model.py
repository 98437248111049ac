"""The model that programs train, save and fit."""

from dataclasses import replace
from pathlib import Path
from typing import Self

from ssmkit.errors import InputError
from ssmkit.fitting.batch import Batch, fit_batch, fit_subject
from ssmkit.fitting.pairs import (
    Landmarks,
    Points,
    Surfaces,
    as_points,
    matched_pairs,
    study_pairs,
    subjects_of,
)
from ssmkit.fitting.train import recalibrated, trained
from ssmkit.fitting.work import working
from ssmkit.geometry.image import Image
from ssmkit.inference.fit import Fit
from ssmkit.inference.model import Model
from ssmkit.inference.posterior import Scheme
from ssmkit.io.images import Segments
from ssmkit.io.records import Format
from ssmkit.study.cohort import Images
from ssmkit.study.progress import Monitor
from ssmkit.study.study import Study
from ssmkit.study.subject import Subject

TITLE, FORMAT_VERSION = "particle model", 1


class ParticleModel(Model):
    """Finds one structure in new scans, and says how sure it is of each point.

    fit = ParticleModel.train(study).fit("new_patient.nii.gz")
    fit.surface, fit.covariances
    """

    @classmethod
    def train(
        cls,
        images: Study | Images,
        surfaces: Surfaces | None = None,
        *,
        segments: Segments = (),
        landmarks: Landmarks | None = None,
        points: int | None = None,
        jobs: int | None = None,
        scheduler: str | None = None,
        monitor: Monitor | None = None,
        skipped: dict[str, str] | None = None,
    ) -> Self:
        """From a built study's trusted meshes, or from scans and `surfaces` of the same names.

        With `landmarks`, scans are normalised by a spline through them and not by registration.
        A pair that cannot be used is left out with a warning, or else noted in `skipped`.
        """
        if surfaces is not None:
            pairs = matched_pairs(subjects_of(images), surfaces, segments, complete=True)
        elif isinstance(images, Study):
            pairs = study_pairs(images)
        else:
            raise InputError("Training needs a study, or both scans and their surfaces.")
        with working((p.subject for p in pairs), jobs, scheduler, monitor, skipped) as runner:
            model = trained(cls, pairs, landmarks, points, runner)
        return replace(model, validation=replace(model.validation, against_study=surfaces is None))

    @classmethod
    def load(cls, path: Path | str) -> Self:
        return Format(cls, TITLE, FORMAT_VERSION).read(path)

    def save(self, path: Path | str) -> None:
        self.require_room(path)
        Format(type(self), TITLE, FORMAT_VERSION).write(self, path)

    @classmethod
    def require_room(cls, path: Path | str) -> None:
        """A model may replace an earlier one, and nothing else."""
        if Path(path).expanduser().exists():
            try:
                cls.load(path)
            except InputError:
                raise InputError(
                    f"{path} exists, and is not a model to replace. Choose another name."
                ) from None

    def recalibrated(
        self,
        images: Study | Images,
        surfaces: Surfaces,
        *,
        segments: Segments = (),
        landmarks: Landmarks | None = None,
        jobs: int | None = None,
        scheduler: str | None = None,
        monitor: Monitor | None = None,
        skipped: dict[str, str] | None = None,
    ) -> Self:
        """With its uncertainty measured against expert `surfaces` that it has not learnt from.

        Scans without a surface are passed over.
        """
        self.normaliser.require(landmarks is not None)
        pairs = matched_pairs(subjects_of(images), surfaces, segments, complete=False)
        with working((p.subject for p in pairs), jobs, scheduler, monitor, skipped) as runner:
            return recalibrated(self, pairs, landmarks, runner)

    def fit(
        self,
        image: Image | Subject | Path | str,
        *,
        landmarks: Points | None = None,
        scheme: Scheme | str = Scheme.PARTICLES,
    ) -> Fit:
        """Read the fit's `warning` before trusting it. A `Subject` may be boxed or mirrored."""
        self.normaliser.require(landmarks is not None)
        if isinstance(image, Image):
            estimate = self.estimate(image.reoriented(), as_points(landmarks), _scheme(scheme))
            return self.calibrated(estimate, image.grid)
        subject = image if isinstance(image, Subject) else Subject("scan", Path(image).expanduser())
        return fit_subject(self, subject, landmarks, _scheme(scheme))

    def fit_all(
        self,
        images: Study | Images,
        out: Path | str,
        *,
        landmarks: Landmarks | None = None,
        scheme: Scheme | str = Scheme.PARTICLES,
        jobs: int | None = None,
        scheduler: str | None = None,
        monitor: Monitor | None = None,
    ) -> Batch:
        """Saves each scan's files in `out`. A fit there that has been corrected is left alone."""
        self.normaliser.require(landmarks is not None)
        subjects, folder = subjects_of(images), Path(out).expanduser().absolute()
        with working(subjects, jobs, scheduler, monitor, {}) as runner:
            return fit_batch(self, subjects, folder, landmarks, _scheme(scheme), runner)


def _scheme(name: Scheme | str) -> Scheme:
    if name not in list(Scheme):
        raise InputError(f"The scheme is {' or '.join(Scheme)}, not {name}.")
    return Scheme(name)
