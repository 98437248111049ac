"""Plain tables, for R, Python and spreadsheets."""

from pathlib import Path

import numpy as np

from ssmkit.exchange.cohort import Cohort
from ssmkit.exchange.destination import Destination
from ssmkit.exchange.plan import Plan
from ssmkit.geometry.arrays import Array, apply_affine
from ssmkit.io.tables import write_table
from ssmkit.study.subject import Subject

AXES = ["x_lps_mm", "y_lps_mm", "z_lps_mm"]
ALIGNED = ["aligned_x", "aligned_y", "aligned_z"]


def plan_csv(cohort: Cohort, place: Destination) -> Plan:
    model = cohort.model

    def write_vertices(headings: list[str], values: Array, path: Path) -> None:
        rows = zip(cohort.points.tolist(), values[cohort.points].round(6).tolist(), strict=True)
        write_table(["vertex", *headings], ([vertex, *row] for vertex, row in rows), path)

    def write_subject(subject: Subject, path: Path) -> None:
        mesh = cohort.mesh(subject)
        aligned = apply_affine(cohort.to_model(subject, mesh), mesh.vertices)
        write_vertices(AXES + ALIGNED, np.hstack([mesh.vertices, aligned]), path)

    plan = Plan(f"{place.main} has a row for each subject.")
    for subject in cohort.subjects:
        plan.add(f"{place.prefix}points/{subject.id}.csv", write_subject, subject)
    plan.add(f"{place.prefix}mean.csv", write_vertices, ALIGNED, model.mean.vertices)
    if len(cohort.points) == len(model.mean.vertices):
        corners = ["vertex_a", "vertex_b", "vertex_c"]
        plan.add(f"{place.prefix}triangles.csv", write_table, corners, model.mean.faces.tolist())
    modes = [(n, v, v / model.total_variance) for n, v in enumerate(model.variances.tolist(), 1)]
    plan.add(f"{place.prefix}modes.csv", write_table, ["mode", "variance_mm2", "share"], modes)
    plan.add(place.main, _write_subjects, cohort)
    return plan


def _write_subjects(cohort: Cohort, path: Path) -> None:
    model, rows = cohort.model, []
    for subject, scores in zip(cohort.subjects, model.scores.round(5).tolist(), strict=True):
        mesh = cohort.mesh(subject)
        size = round(mesh.volume_mm3, 3), round(mesh.area_mm2, 3)
        flags = ("yes" if flag else "no" for flag in (subject.mirrored, model.scaled))
        rows.append([subject.id, *cohort.table_cells(subject), *size, *flags, *scores])
    own = ["volume_mm3", "area_mm2", "mirrored", "scores_without_size"]
    own += [f"mode_{number + 1}_sd" for number in range(model.mode_count)]
    theirs = [f"cohort_{h}" if h.casefold() in ("subject", *own) else h for h in cohort.headings]
    write_table(["subject", *theirs, *own], rows, path)
