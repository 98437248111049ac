"""Landmarks for SlicerMorph, at true size and on the cohort's side."""

from pathlib import Path

from ssmkit.exchange.cohort import Cohort
from ssmkit.exchange.destination import Destination
from ssmkit.exchange.plan import Plan
from ssmkit.geometry.mesh import Mesh
from ssmkit.io.legacy_vtk import write_legacy_mesh
from ssmkit.io.point_lists import write_point_list
from ssmkit.io.tables import write_table
from ssmkit.study.subject import Subject


def plan_markups(cohort: Cohort, place: Destination) -> Plan:
    labels = [f"v{vertex}" for vertex in cohort.points]

    def write(mesh: Mesh, path: Path) -> None:
        write_point_list(mesh.vertices[cohort.points], labels, path)

    def write_subject(subject: Subject, own_side: bool, path: Path) -> None:
        mesh = cohort.mesh(subject)
        write(mesh if own_side else subject.on_cohort_side(mesh), path)

    plan = Plan("Give the files in the folder landmarks to SlicerMorph's GPA module.")
    # GPA sorts the files by name, and needs the table's rows in that order.
    by_file = dict(sorted((f"{subject.id}.mrk.json", subject) for subject in cohort.subjects))
    for file, subject in by_file.items():
        plan.add(f"landmarks/{file}", write_subject, subject, False)
        if subject.mirrored:
            plan.add(f"own_side/{file}", write_subject, subject, True)
    if any(subject.mirrored for subject in cohort.subjects):
        plan.advice += " For a mirrored subject, the file that fits its scan is in own_side."
    plan.add("mean.mrk.json", write, cohort.model.mean)
    plan.add("mean.vtk", write_legacy_mesh, cohort.model.mean)
    if cohort.headings:
        rows = [[subject.id, *cohort.table_cells(subject)] for subject in by_file.values()]
        plan.add("covariates.csv", write_table, ["ID", *cohort.headings], rows)
    return plan
