"""The geodesic active surface (Heitz 2005, equation 4; Caselles 1997)."""

import numpy as np

from ssmkit.geometry.arrays import Array, unit
from ssmkit.geometry.image import Image
from ssmkit.geometry.mesh import Mesh, Neighbours
from ssmkit.segmentation.boundary import Boundary, steady_normals

STEPS = 12
RATE = 1.5  # alpha, in squared steps of g's table
LONGEST_MOVE = 0.5  # table steps at a time, so that no vertex jumps a valley of g
LEAST_ALIGNMENT = 0.3  # the cosine of how far a triangle may turn


def refined(mesh: Mesh, scan: Image, boundary: Boundary) -> Mesh:
    """`mesh` moved onto the boundary in `scan`, whose intensities are in [0, 1]."""
    neighbours = Neighbours(mesh)
    normals = steady_normals(mesh, neighbours)
    g = boundary.stopping(scan, mesh, normals)
    return evolved(mesh, normals, neighbours, g, boundary.step_mm)


def evolved(mesh: Mesh, normals: Array, neighbours: Neighbours, g: Array, step_mm: float) -> Mesh:
    """Equation 4, with `g` (n, odd) tabulated every `step_mm` along each outward normal.

    Vertices keep to those lines, which keeps their correspondence. With outward normals, curvature
    is negative on a sphere.
    """
    rows, middle = np.arange(len(g)), g.shape[1] // 2
    slopes = np.gradient(g, axis=1)
    spokes = mesh.vertices[neighbours.rings] - mesh.vertices
    edge_squared = np.einsum("rnk,rnk->n", spokes, spokes) / neighbours.degrees
    # The umbrella's height over a quarter of its squared edge is the sum of principal curvatures.
    to_curvature = 4 * step_mm / np.maximum(edge_squared, step_mm**2)
    height = np.einsum("nk,nk->n", neighbours.pull(mesh.vertices), normals)
    travel = np.zeros(len(g))
    for _ in range(STEPS):
        cell = np.minimum((travel + middle).astype(np.intp), 2 * middle - 1)
        share = travel + middle - cell
        value, slope = (
            t[rows, cell] * (1 - share) + t[rows, cell + 1] * share for t in (g, slopes)
        )
        curvature = (height + step_mm * neighbours.pull(travel)) * to_curvature
        move = (RATE * (value * curvature - slope)).clip(-LONGEST_MOVE, LONGEST_MOVE)
        # One vertex's profile is too noisy to follow alone.
        travel = (travel + neighbours.blurred(move, 1)).clip(-middle, middle)
    return _without_flips(mesh, normals * (step_mm * travel)[:, None])


def held(mesh: Mesh, points: Array, targets: Array, reach_mm: float) -> Mesh:
    """`mesh` bent smoothly so that its vertices numbered `points` (k,) come to `targets` (k, 3)."""
    distances = np.linalg.norm(mesh.vertices[:, None] - mesh.vertices[points], axis=2)
    bumps = np.exp(-0.5 * (distances / reach_mm) ** 2)
    # The small ridge settles between two pins that contradict each other.
    heights = np.linalg.solve(
        bumps[points] + 1e-3 * np.eye(len(points)), targets - mesh.vertices[points]
    )
    return _without_flips(mesh, bumps @ heights)


def _without_flips(mesh: Mesh, moves: Array) -> Mesh:
    """`mesh` moved, but less far wherever a triangle would turn over."""
    before = unit(mesh.area_vectors())
    while True:
        moved = mesh.with_vertices(mesh.vertices + moves)
        turned = np.einsum("mk,mk->m", before, unit(moved.area_vectors())) < LEAST_ALIGNMENT
        culprits = mesh.faces[turned].ravel()
        if not moves[culprits].any():
            return moved
        moves[culprits] *= 0.5 * (np.abs(moves[culprits]).max(axis=1, keepdims=True) > 0.01)
