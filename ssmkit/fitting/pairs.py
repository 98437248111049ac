"""Pairs scans with their surfaces and landmarks."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from ssmkit.errors import InputError
from ssmkit.fitting.cropping import around_surface
from ssmkit.geometry.arrays import Array, apply_affine
from ssmkit.inference.examples import Example, Outline
from ssmkit.inference.normalisation import require_spread
from ssmkit.io.fits import is_by_product
from ssmkit.io.images import Segments, image_name, is_series, read_mask, segment_choice
from ssmkit.io.landmarks import find_landmarks, read_landmarks
from ssmkit.study.cohort import Images, checked_cohort, find_subjects
from ssmkit.study.study import Study
from ssmkit.study.subject import Subject
from ssmkit.study.surfaces import find_surfaces, read_surface

Points: TypeAlias = Path | str | ArrayLike  # a markups file, or (k, 3) in LPS millimetres
Landmarks: TypeAlias = Path | str | Mapping[str, Points]  # a folder of files named by id, or by id
Surfaces: TypeAlias = Path | str | Mapping[str, Path | str]

LEAST_INSIDE = 0.5  # of a surface's vertices lie in its own scan
MOST_NAMED = 5
DICOM_ADVICE = " A cohort table can give each DICOM folder its surface's name as an id."


@dataclass(frozen=True)
class Pair:
    subject: Subject
    surface: Path
    segments: tuple[str, ...] = ()

    def example(self, landmarks: Landmarks | None) -> tuple[Example, float]:
        """On the cohort's side; and the scan's finest spacing."""
        subject, grid = self.subject, self.subject.scan().grid
        if image_name(self.surface) is None:
            outline = Outline.of_mesh(read_surface(self.surface))
        else:
            outline = Outline.of_label(read_mask(self.surface, self.segments))
        if grid.contains(outline.smooth.vertices).mean() < LEAST_INSIDE:
            raise InputError(
                f"The surface {self.surface.name} lies outside the scan {subject.path.name}. "
                "Check that they belong together, and that a mesh in RAS is marked as such."
            )
        if subject.has_only_point and landmarks is None:
            subject = around_surface(subject, outline.smooth)
            grid = subject.scan().grid
        sided = Outline(*map(subject.on_cohort_side, (outline.smooth, outline.exact)))
        points = on_cohort_side(subject, landmarks_of(subject.id, landmarks))
        return Example(subject.matched, sided, subject.person, points), grid.spacing_mm.min()


def subjects_of(
    images: Images | Study, tell: Callable[[str], None] = lambda text: None
) -> list[Subject]:
    if isinstance(images, Study):
        return images.subjects
    found = find_subjects(images, tell=tell)
    scans = [subject for subject in found if not is_by_product(subject.path)]
    if found and not scans:
        raise InputError("These images are the labels of earlier fits. Give the scans.")
    return checked_cohort(scans)


def study_pairs(study: Study) -> list[Pair]:
    """The subjects that the study's model trusts, with their final meshes."""
    subjects = study.subjects
    if not study.layout.model.exists():
        raise InputError(f"The study {study.layout.folder} has no model yet. Build it first.")
    trusted = set(study.model().subjects)
    return [Pair(s, study.layout.mesh(s.id)) for s in subjects if s.id in trusted]


def matched_pairs(
    subjects: Sequence[Subject], surfaces: Surfaces, segments: Segments, complete: bool
) -> list[Pair]:
    """By id. If `complete`, every subject must have a surface; spare surfaces are passed over."""
    files = surfaces if isinstance(surfaces, Mapping) else find_surfaces(surfaces)
    missing = [subject.id for subject in subjects if subject.id not in files]
    if missing and (complete or len(missing) == len(subjects)):
        more = f" and {len(missing) - MOST_NAMED} more" if len(missing) > MOST_NAMED else ""
        is_dicom = any(is_series(s.path) for s in subjects if s.id not in files)
        raise InputError(
            f"There is no surface for {', '.join(missing[:MOST_NAMED])}{more}. Give each scan a "
            "mesh or label image of the same name, or leave the scan out."
            + (DICOM_ADVICE if is_dicom else "")
        )
    chosen = segment_choice(segments)
    return [Pair(s, Path(files[s.id]).expanduser(), chosen) for s in subjects if s.id in files]


def landmarks_of(name: str, landmarks: Landmarks | None) -> Points | None:
    if not isinstance(landmarks, Mapping):
        return None if landmarks is None else find_landmarks(Path(landmarks).expanduser(), name)
    if name not in landmarks:
        raise InputError("It has no landmarks. Place them on every scan.")
    return landmarks[name]


def on_cohort_side(subject: Subject, landmarks: Points | None) -> Array | None:
    points = as_points(landmarks)
    return None if points is None else apply_affine(subject.reflection, points)


def as_points(landmarks: Points | None) -> Array | None:
    if landmarks is None:
        return None
    is_file = isinstance(landmarks, Path | str)
    points = read_landmarks(str(landmarks)) if is_file else np.array(landmarks, float)
    if points.shape[1:] != (3,) or not np.isfinite(points).all():
        raise InputError("Landmarks are rows of three numbers: x, y and z in LPS millimetres.")
    require_spread(points)
    return points
