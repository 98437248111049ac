"""The shape model of ShapeWorks particles, with a surface warped through them if there is one."""

from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import numpy as np
from scipy.interpolate import RBFInterpolator

from ssmkit.errors import InputError
from ssmkit.exchange.spread import spread
from ssmkit.geometry.arrays import Array
from ssmkit.geometry.closest import closest_points
from ssmkit.geometry.mesh import Mesh
from ssmkit.io.model_limits import require_modest
from ssmkit.io.shapeworks import Domain, Project, read_particles
from ssmkit.shape.model import ShapeModel
from ssmkit.study.progress import Monitor
from ssmkit.study.surfaces import read_surface

MOST_CONTROLS = 2048  # the spline's cost grows with their cube
SMOOTHING_MM = 1e-6  # lets two particles coincide
ON_SURFACE = 0.03  # of the particles' radius; on average, they lie nearer to their own surface
MOST_TRIES = 3  # subjects, in search of a surface


def particle_model(project: Project, source: Path, monitor: Monitor) -> ShapeModel:
    """Several structures a subject become one shape. `source` is named in errors."""
    if len(project.subjects) < 2:
        raise InputError(
            f"{source.name} has the particles of fewer than two subjects. Choose a ShapeWorks "
            "project, or the folder that holds all the .particles files."
        )
    structures = list(zip(*project.subjects.values(), strict=True))
    worlds = [_world_particles(domains, source) for domains in structures]
    warped = [_warped(*pair, source) for pair in zip(structures, worlds, strict=True)]
    surfaces, faces = [surface for surface in warped if surface], np.empty((0, 3), np.intp)
    if len(surfaces) == len(structures):
        worlds = [vertices for vertices, _ in surfaces]
        starts = np.cumsum([0, *(vertices.shape[1] for vertices in worlds[:-1])])
        faces = np.vstack([f + start for (_, f), start in zip(surfaces, starts, strict=True)])
    elif any(domain.surfaces for domains in structures for domain in domains):
        monitor.message(
            f"The meshes that {source.name} names are missing, or do not lie on its particles, "
            "so the model has points and no surface."
        )
    require_modest(source, sum(vertices.shape[1] for vertices in worlds), len(project.subjects))
    shapes = zip(project.subjects, np.hstack(worlds), strict=True)
    # Size is left as ShapeWorks left it.
    model = ShapeModel.from_meshes({name: Mesh(v, faces) for name, v in shapes}, scaling=False)
    return replace(model, scaled=project.scaled)


def _world_particles(domains: tuple[Domain, ...], source: Path) -> Array:
    """(N, p, 3)"""
    shapes = [read_particles(domains[0].world)]
    require_modest(source, len(shapes[0]), len(domains))
    for domain in domains[1:]:
        shapes.append(read_particles(domain.world))
        if len(shapes[-1]) != len(shapes[0]):
            raise InputError(
                f"{domain.world.name} has {len(shapes[-1])} particles and {domains[0].world.name} "
                f"has {len(shapes[0])}. Keep only the files of one run and one structure together."
            )
    return np.array(shapes)


def _warped(domains: tuple[Domain, ...], worlds: Array, source: Path) -> tuple[Array, Array] | None:
    """The most typical subject's surface on each subject's particles: (N, n, 3), and its faces."""
    oddness = np.linalg.norm(worlds - worlds.mean(axis=0), axis=(1, 2))
    for index in np.argsort(oddness, kind="stable")[:MOST_TRIES]:
        found = _surface_and_particles(domains[index], worlds.shape[1])
        if found is None:
            continue
        mesh, local = found
        require_modest(source, len(mesh.vertices), len(domains))
        controls = spread(local, MOST_CONTROLS)
        targets = worlds[:, controls].swapaxes(0, 1)
        # In 3D, the thin-plate spline's kernel is the distance itself.
        spline = RBFInterpolator(local[controls], targets, None, SMOOTHING_MM, "linear", degree=1)
        mirrored = np.linalg.det((local - local.mean(axis=0)).T @ worlds[index]) < 0
        return spline(mesh.vertices).swapaxes(0, 1), mesh.faces[:, :: -1 if mirrored else 1]
    return None


def _surface_and_particles(domain: Domain, count: int) -> tuple[Mesh, Array] | None:
    """A subject's surface and local particles, if they can be read and the two agree."""
    for path in domain.surfaces:
        with suppress(InputError):
            local, mesh = read_particles(domain.local or domain.world), read_surface(path)
            centred = local - local.mean(axis=0)
            if len(local) != count or np.linalg.matrix_rank(centred) < 3:
                return None
            # ShapeWorks takes a mesh tagged as RAS as it stands, where ours is turned to LPS.
            for turn in ((1, 1, 1), (-1, -1, 1)):
                turned = mesh.with_vertices(mesh.vertices * turn)
                gaps = np.linalg.norm(closest_points(turned, local)[0] - local, axis=1)
                if gaps.mean() < ON_SURFACE * np.linalg.norm(centred, axis=1).mean():
                    return turned, local
    return None
