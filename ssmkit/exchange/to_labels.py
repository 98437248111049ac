"""Each subject's label image, on the whole grid of its own scan."""

from pathlib import Path

from ssmkit.exchange.cohort import Cohort
from ssmkit.exchange.destination import Destination
from ssmkit.exchange.plan import Plan
from ssmkit.geometry.solids import filled
from ssmkit.io.images import read_grid, write_image
from ssmkit.study.subject import Subject


def plan_labels(cohort: Cohort, place: Destination) -> Plan:
    def write(subject: Subject, path: Path) -> None:
        # Only the grid is taken, so nothing else in the scan's header can come along.
        write_image(filled(cohort.mesh(subject), read_grid(subject.path)), path)

    plan = Plan("Each label image lies on its subject's scan.")
    for subject in cohort.subjects:
        if subject.path.exists():
            plan.add(f"{subject.id}.nrrd", write, subject)
        else:
            plan.left_out[subject.id] = "its scan is no longer where it was"
    return plan
