"""The point distribution model (Heitz 2005, equations 5 to 8)."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from ssmkit.errors import InputError
from ssmkit.geometry.arrays import Array, apply_affine
from ssmkit.geometry.mesh import Mesh
from ssmkit.shape.procrustes import aligned, superimposing

LIMIT_SD = 3.0
NEGLIGIBLE_MM = 1e-5  # a mode that moves the vertices less is rounding error
RECONSTRUCTION_ROUNDS = 20


@dataclass(frozen=True, eq=False)
class ShapeModel:
    """A mean shape and its modes of variation. Coefficients are in standard deviations.

    `modes` (k, n, 3) are orthonormal. `variances` (k,) are in mm² and divide by N - 1.
    `scores` (N, k) are the coefficients of the training `subjects`. `scaled` says whether
    differences of size were taken out.

        model.instance([2.0, 0.0, -1.0])    # a Mesh
    """

    mean: Mesh
    modes: Array
    variances: Array
    total_variance: float
    subjects: tuple[str, ...]
    scores: Array
    scaled: bool

    def __post_init__(self) -> None:
        for array in (self.mean.vertices, self.mean.faces, self.modes, self.variances, self.scores):
            array.setflags(write=False)

    @classmethod
    def from_meshes(cls, meshes: Mapping[str, Mesh], scaling: bool = True) -> Self:
        """The model of named meshes whose vertices correspond."""
        if len(meshes) < 2:
            raise InputError(f"A shape model needs at least two meshes, not {len(meshes)}.")
        faces = next(iter(meshes.values())).faces
        for name, mesh in meshes.items():
            if not np.array_equal(mesh.faces, faces):
                raise InputError(f"{name} has other triangles than the first mesh.")
        shapes = aligned(np.array([mesh.vertices for mesh in meshes.values()], float), scaling)
        mean = shapes.mean(axis=0)
        deviations = (shapes - mean).reshape(len(shapes), -1)
        # The N x N Gram matrix has the eigenvalues of equation 6's 3n x 3n covariance.
        squares, vectors = np.linalg.eigh(deviations @ deviations.T)
        floor = max(len(mean) * NEGLIGIBLE_MM**2, 1e-12 * squares[-1])
        squares, vectors = squares[squares > floor][::-1], vectors[:, squares > floor][:, ::-1]
        modes = (vectors / np.sqrt(squares)).T @ deviations
        signs = np.sign((modes**3).sum(axis=1))  # a rule that does not depend on the order
        variances = squares / (len(shapes) - 1)
        return cls(
            Mesh(mean, faces.copy()),
            (modes * signs[:, None]).reshape(-1, *mean.shape).astype(np.float32),
            variances,
            float(variances.sum()),
            tuple(meshes),
            vectors * signs * np.sqrt(len(shapes) - 1),
            scaling,
        )

    @property
    def mode_count(self) -> int:
        return len(self.variances)

    def instance(self, coefficients: ArrayLike = (), limit_sd: float = LIMIT_SD) -> Mesh:
        """The shape with these first coefficients, each held within `limit_sd` (equation 8)."""
        given = np.atleast_1d(np.asarray(coefficients, float))
        if given.ndim > 1 or len(given) > self.mode_count or not np.isfinite(given).all():
            raise InputError(f"Give at most {self.mode_count} finite numbers, not {given}.")
        weights = given.clip(-limit_sd, limit_sd) * np.sqrt(self.variances[: len(given)])
        change = np.tensordot(weights.astype(np.float32), self.modes[: len(given)], 1)
        return self.mean.with_vertices(self.mean.vertices + change)

    def coefficients(self, mesh: Mesh) -> Array:
        """(k,) coefficients of a corresponding mesh in any pose, however large they are."""
        return self._reconstruct(mesh, np.inf)[0]

    def project(self, mesh: Mesh, limit_sd: float = LIMIT_SD) -> Mesh:
        """The model's nearest shape to a corresponding mesh, laid on that mesh."""
        coefficients, to_model = self._reconstruct(mesh, limit_sd)
        vertices = self.instance(coefficients, limit_sd).vertices
        return mesh.with_vertices(apply_affine(np.linalg.inv(to_model), vertices))

    def sample(self, rng: np.random.Generator | int, limit_sd: float = LIMIT_SD) -> Mesh:
        """A random shape, from a generator or a seed."""
        return self.instance(np.random.default_rng(rng).normal(size=self.mode_count), limit_sd)

    def truncate(self, mode_count: int) -> Self:
        """The model of the first modes alone."""
        if not 0 <= mode_count <= self.mode_count:
            raise InputError(f"Keep from 0 to {self.mode_count} modes, not {mode_count}.")
        kept = slice(mode_count)
        return replace(
            self,
            modes=self.modes[kept],
            variances=self.variances[kept],
            scores=self.scores[:, kept],
        )

    def _reconstruct(self, mesh: Mesh, limit_sd: float) -> tuple[Array, Array]:
        """Section 4.2: align to the estimate and fit the coefficients until they settle."""
        if mesh.vertices.shape != self.mean.vertices.shape:
            raise InputError(
                f"The mesh has {len(mesh.vertices)} vertices and the model "
                f"{len(self.mean.vertices)}. Give a mesh from the same study."
            )
        coefficients = np.zeros(self.mode_count)
        for _ in range(RECONSTRUCTION_ROUNDS):
            estimate = self.instance(coefficients, limit_sd).vertices
            to_model = superimposing(mesh.vertices, estimate, self.scaled)
            deviation = apply_affine(to_model, mesh.vertices) - self.mean.vertices
            weights = np.tensordot(self.modes, deviation.astype(np.float32), 2)
            previous, coefficients = coefficients, weights / np.sqrt(self.variances)
            if np.allclose(coefficients, previous, atol=1e-4):
                break
        return coefficients, to_model
