"""SlicerSALT's table of groups. SALT aligns nothing itself, so the meshes are laid on the mean."""

from collections import defaultdict
from pathlib import Path

from ssmkit.errors import InputError
from ssmkit.exchange.cohort import NO_VALUE, Cohort
from ssmkit.exchange.destination import Destination
from ssmkit.exchange.plan import Plan
from ssmkit.geometry.arrays import apply_affine
from ssmkit.io.legacy_vtk import write_legacy_mesh
from ssmkit.io.tables import write_table
from ssmkit.shape.variables import folded
from ssmkit.study.findings import file_word
from ssmkit.study.subject import Subject


def plan_salt(cohort: Cohort, place: Destination) -> Plan:
    def write_aligned(subject: Subject, path: Path) -> None:
        mesh = cohort.mesh(subject)
        vertices = apply_affine(cohort.to_model(subject, mesh), mesh.vertices)
        write_legacy_mesh(cohort.model.mean.with_vertices(vertices), path)

    plan = Plan(
        f"Open {place.main} in SlicerSALT's Shape Variation Analyzer. It holds absolute paths, so "
        "export again rather than move the folder."
    )
    groups: defaultdict[tuple[str, ...], list[Subject]] = defaultdict(list)
    for subject in cohort.subjects:
        cells = cohort.cells(subject).values()
        if NO_VALUE in cells:
            plan.left_out[subject.id] = "in no group"
        else:
            groups[tuple(map(folded, cells))].append(subject)
    rows = []
    # SALT needs a group 0, and names each group after the folder of its first mesh.
    for number, (_, members) in enumerate(sorted(groups.items())):
        name = " ".join(cohort.cells(members[0]).values()) or "all"
        if len(members) < 2:
            raise InputError(
                f'SlicerSALT needs two subjects in each group, and "{name}" has only '
                f"{members[0].id}. Choose another column, or none (--no-columns)."
            )
        for subject in members:
            file = f"{place.prefix}{number}_{file_word(name)}/{subject.id}.vtk"
            rows.append((place.folder / plan.add(file, write_aligned, subject), number))
    plan.add(place.main, write_table, ["VTK Files", "Group"], rows)
    return plan
