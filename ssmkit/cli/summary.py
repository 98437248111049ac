"""What a build tells the user when it ends."""

from ssmkit.cli.options import SOME_FAILED
from ssmkit.shape.merit import compactness
from ssmkit.shape.model import ShapeModel
from ssmkit.study.progress import Monitor
from ssmkit.study.study import Study


def summarise(study: Study, model: ShapeModel | None, monitor: Monitor) -> int:
    """Gives the exit code."""
    layout = study.layout
    if model:
        shown = min(model.mode_count, 3)
        share = f"the first {shown} hold {compactness(model)[shown - 1]:.0%}" if shown else "none"
        size = "Size is taken out" if model.scaled else "Size is left in"
        monitor.message(
            f"Built a model of {len(model.subjects)} subjects and {len(model.mean.vertices)} "
            f"vertices. Of its {model.mode_count} modes, {share} of the variance. {size}."
        )
        for verdict in study.verdicts():
            if not verdict.in_model:
                monitor.message(
                    f"Not in the model: {verdict.subject} ({verdict.status}). {verdict.reason}"
                )
        monitor.message(f"The model, the meshes and qa.csv are in {layout.folder}.")
        if layout.report.exists():
            monitor.message(f"Open the report: {layout.report}")
    elif not layout.segmentation.exists():
        monitor.message(
            f"The mean image is {layout.mean}. Outline the structure on it, then build again "
            "with --segmentation FILE."
        )
    else:
        monitor.message(f"Done. The results are in {layout.folder}.")
    return SOME_FAILED if study.failures else 0
