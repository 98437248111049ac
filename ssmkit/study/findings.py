"""An effect on shape, in sentences and in files."""

import re
from pathlib import Path

import numpy as np

from ssmkit.geometry.arrays import Array
from ssmkit.io.files import write_bytes
from ssmkit.io.polydata import write_mesh
from ssmkit.io.tables import write_table
from ssmkit.shape.design import Comparison
from ssmkit.shape.effects import ALPHA, Effect
from ssmkit.shape.variables import Variable

FEW_PERSONS = 8  # under four a group, two groups have too few arrangements to go below 0.05
SHAPE_FILE = re.compile(r"shape_\d+_[\w-]*\.vtp")


def describe(effect: Effect) -> list[str]:
    """What was tested, on whom, and what was found."""
    test, scans = effect.test, len(effect.subjects)
    lines = [f"Effect of {_named(effect.variable)} on shape, in {scans} scans."]
    if effect.covariates:
        lines.append(f"Adjusted for {' and '.join(map(_named, effect.covariates))}.")
    if effect.comparison is Comparison.WITHIN:
        lines.append(
            f"Scans were compared within the {effect.person_count} persons in whom it varies."
        )
    elif effect.person_count < scans:
        lines.append(f"{effect.person_count} persons were compared, each by their scans' mean.")
    else:
        lines.append('Each scan counts as another person, as no "person" column joins any.')
    if effect.left_out:
        lines.append(f"Left out: {', '.join(f'{s} ({r})' for s, r in effect.left_out.items())}.")
    lines.append(
        "Size was taken out, so this is about shape alone. scores.csv has the volumes."
        if effect.scaled
        else "Size was kept, so a difference may be one of size."
    )
    lines.append(
        f"Whole surface: p = {test.p_overall:.3g} from {test.permutations} permutations; "
        f"the effect accounts for {test.explained:.1%} of the variance."
    )
    lines.append(
        f"{effect.significant.sum()} of {len(effect.significant)} vertices are significant at "
        f"{ALPHA}, corrected for testing all (smallest p = {test.p_corrected.min():.3g})."
    )
    for name, outward in effect.outward_mm.items():
        lines.append(
            f"Change, {name}: {outward.min():+.3g} to {outward.max():+.3g} mm (+ is outward)."
        )
    if effect.person_count < FEW_PERSONS:
        lines.append("With so few persons, even a large effect may not reach significance.")
    return lines


def point_arrays(effect: Effect) -> dict[str, Array]:
    """The values (n,) to draw on the mean shape. With over two groups, names end in the pair."""
    changes = effect.outward_mm
    arrays: dict[str, Array] = {}
    for name, outward in changes.items():
        ending = f"_{file_word(name)}" if len(changes) > 1 else ""
        ending += f"_{len(arrays)}" * (f"outward_mm{ending}" in arrays)
        arrays[f"outward_mm{ending}"] = outward
        arrays[f"significant_mm{ending}"] = np.where(effect.significant, outward, 0)
    return arrays | {"f": effect.test.f, "p_corrected": effect.test.p_corrected}


def write_effect(effect: Effect, folder: Path) -> None:
    """Replaces an earlier result in `folder`, and leaves any other file there alone."""
    arrays, test = point_arrays(effect), effect.test
    write_mesh(effect.mean, folder / "effect.vtp", **arrays)
    for earlier in folder.glob("*.vtp"):
        if SHAPE_FILE.fullmatch(earlier.name):
            earlier.unlink()
    first = next(iter(effect.shapes.values()))
    for number, (name, shape) in enumerate(effect.shapes.items(), 1):
        path = folder / f"shape_{number}_{file_word(name)}.vtp"
        write_mesh(shape, path, from_first_mm=shape.vertices - first.vertices)
    table = np.column_stack([effect.mean.vertices, *arrays.values()]).tolist()
    rows = ([vertex, *(float(f"{v:.6g}") for v in row)] for vertex, row in enumerate(table))
    write_table(["vertex", "x", "y", "z", *arrays], rows, folder / "vertices.csv")
    summary = {
        "effect": effect.variable.name,
        "covariates": "; ".join(covariate.name for covariate in effect.covariates),
        "comparison": effect.comparison,
        "scans": len(effect.subjects),
        "persons": effect.person_count,
        "left_out": "; ".join(effect.left_out),
        "size_taken_out": "yes" if effect.scaled else "no",
        "permutations": test.permutations,
        "explained": round(test.explained, 6),
        "p_overall": test.p_overall,
        "smallest_p_corrected": test.p_corrected.min(),
        "significant_vertices": effect.significant.sum(),
    }
    write_table(list(summary), [list(summary.values())], folder / "summary.csv")
    write_bytes("\n".join([*describe(effect), ""]).encode(), folder / "summary.txt")


def file_word(text: str) -> str:
    """A user's text as a short part of a file's name."""
    return re.sub(r"[^\w-]+", "_", text)[:60]


def _named(variable: Variable) -> str:
    values = variable.values
    if not variable.groups:
        return f"{variable.name} (a number, {values.min():g} to {values.max():g})"
    counts = zip(variable.groups, np.bincount(values), strict=True)
    return f"{variable.name} ({', '.join(f'{group}: {count}' for group, count in counts)})"
