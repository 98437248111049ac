"""A ShapeWorks project: meshes and local particles in each subject's own space."""

from pathlib import Path

from ssmkit.exchange.cohort import Cohort
from ssmkit.exchange.destination import Destination
from ssmkit.exchange.plan import Plan
from ssmkit.geometry.arrays import apply_affine
from ssmkit.io.legacy_vtk import write_legacy_mesh
from ssmkit.io.particles import LOCAL, WORLD, write_particles
from ssmkit.io.shapeworks import project_row, write_project
from ssmkit.study.subject import Subject


def plan_shapeworks(cohort: Cohort, place: Destination) -> Plan:
    def write_mesh(subject: Subject, path: Path) -> None:
        write_legacy_mesh(cohort.mesh(subject), path)

    def write_local(subject: Subject, path: Path) -> None:
        write_particles(cohort.mesh(subject).vertices[cohort.points], path)

    def write_world(subject: Subject, path: Path) -> None:
        mesh = cohort.mesh(subject)
        world = apply_affine(cohort.to_model(subject, mesh), mesh.vertices[cohort.points])
        write_particles(world, path)

    def write_main(path: Path) -> None:
        rows = (
            project_row(s.id, *names[s.id], cohort.to_model(s, cohort.mesh(s)), cohort.cells(s))
            for s in cohort.subjects
        )
        write_project(rows, len(cohort.points), path)

    plan = Plan(f"Open {place.main} in ShapeWorks Studio.")
    names = {
        s.id: (
            plan.add(f"{place.prefix}meshes/{s.id}.vtk", write_mesh, s),
            plan.add(f"{place.prefix}particles/{s.id}{LOCAL}", write_local, s),
            plan.add(f"{place.prefix}particles/{s.id}{WORLD}", write_world, s),
        )
        for s in cohort.subjects
    }
    plan.add(place.main, write_main)
    return plan
