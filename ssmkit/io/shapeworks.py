"""ShapeWorks projects (.swproj), and the particle files that they name."""

import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from ssmkit.errors import InputError
from ssmkit.geometry.arrays import Array
from ssmkit.io.files import existing, write_bytes
from ssmkit.io.model_limits import MOST_VERTICES, require_modest

LOCAL, WORLD = "local_particles", "world_particles"
SURFACES = ("groomed", "shape", "mesh", "segmentation")  # particles are placed on the first
TRUE = ("true", "1", "yes")
FARTHEST = 1e12  # in any unit; beyond it, a coordinate is damage


@dataclass(frozen=True)
class Domain:
    """The files of one of a subject's structures. `surfaces` are meshes or images, best first."""

    world: Path
    local: Path | None = None
    surfaces: tuple[Path, ...] = ()


@dataclass(frozen=True)
class Project:
    """`scaled` says whether size was taken out of the world particles."""

    subjects: Mapping[str, list[Domain]]
    scaled: bool = False


def project_row(
    name: str, mesh: str, local: str, world: str, to_world: Array, groups: Mapping[str, str]
) -> dict[str, str]:
    """A subject whose files have these relative names, and the similarity from local to world.

    Studio makes the world particles anew from the local ones, so it needs the matrices.
    """
    scale = abs(np.linalg.det(to_world)) ** (1 / 3)
    scaling = np.diag([scale, scale, scale, 1])
    return {
        "name": name,
        "shape_1": mesh,
        "groomed_1": mesh,
        "alignment_1": _text(np.linalg.inv(scaling) @ to_world),
        "procrustes_1": _text(scaling),
        f"{LOCAL}_1": local,
        f"{WORLD}_1": world,
        **{f"group_{heading}": value for heading, value in groups.items()},
    }


def write_project(rows: Iterable[Mapping[str, str]], particles: int, path: Path | str) -> None:
    project = {"data": list(rows), "optimize": {"number_of_particles": str(particles)}}
    write_bytes(json.dumps(project, indent=1).encode(), path)


def read_project(path: Path | str) -> Project:
    """The subjects that are not marked as excluded."""
    path = existing(path)
    try:
        rows = json.loads(path.read_bytes())["data"]
        rows = [row for row in rows if str(row.get("excluded")).lower() not in TRUE]
        subjects: dict[str, list[Domain]] = {}
        for number, row in enumerate(rows, 1):
            domains = [_domain(row, end, path.parent) for end in _domain_endings(rows[0])]
            if not domains:
                raise InputError(f"{path.name} has no particles yet. Optimize it in ShapeWorks.")
            name = str(row.get("name") or particles_name(domains[0].world))
            subjects[f"{name} ({number})" if name in subjects else name] = domains
        return Project(subjects, any(map(_is_scaled, rows)))
    except InputError:
        raise
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError):
        raise InputError(
            f"{path.name} is damaged, or not all of its subjects have particles. "
            "Optimize and save it again in ShapeWorks."
        ) from None


def find_particles(folder: Path) -> Project:
    """A folder's world particles; if it has none, its local ones, or else all of its particles."""
    files = sorted(file for file in folder.glob("*.particles") if not file.name.startswith("."))
    kinds = ([f for f in files if f.stem.endswith(end)] for end in ("_world", "_local"))
    return Project({particles_name(f): [Domain(f)] for f in next(filter(None, kinds), files)})


def particles_name(path: Path) -> str:
    return path.stem.removesuffix("_world" if path.stem.endswith("_world") else "_local")


def read_particles(path: Path | str) -> Array:
    """(n, 3) points."""
    path, rows = existing(path), []
    try:
        with path.open(encoding="utf-8-sig") as file:
            for line in filter(str.strip, file):
                x, y, z = map(float, line.split())
                rows.append((x, y, z))
                if len(rows) > MOST_VERTICES:
                    break
    except ValueError:
        rows = []
    require_modest(path, len(rows))
    if not rows or not (np.abs(rows) < FARTHEST).all():
        raise InputError(f"{path.name} is damaged: each row must be x, y and z. Copy it again.")
    return np.array(rows, float)


def _text(matrix: Array) -> str:
    return " ".join(f"{value:.12g}" for value in matrix.ravel())


def _domain_endings(row: Mapping[str, str]) -> list[str]:
    return [key.removeprefix(WORLD) for key in row if key.startswith(WORLD) and row[key]]


def _domain(row: Mapping[str, str], ending: str, folder: Path) -> Domain:
    names = {kind: row.get(kind + ending) for kind in (WORLD, LOCAL, *SURFACES)}
    paths = {kind: folder / name.replace("\\", "/") for kind, name in names.items() if name}
    return Domain(paths[WORLD], paths.get(LOCAL), tuple(paths[k] for k in SURFACES if k in paths))


def _is_scaled(row: Mapping[str, str]) -> bool:
    lists = (text.split() for key, text in row.items() if key.startswith("procrustes_"))
    matrices = (np.array(words, float).reshape(4, 4) for words in lists if len(words) == 16)
    return any(abs(abs(np.linalg.det(matrix[:3, :3])) - 1) > 1e-4 for matrix in matrices)
