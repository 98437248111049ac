"""Cheapest paths between the pixels of a raster."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_matrix
from scipy.sparse.csgraph import dijkstra

from ssmkit.geometry.arrays import Array
from ssmkit.segmentation.outlining.edges import STEPS


@dataclass(frozen=True, eq=False)
class PathTree:
    """The cheapest path from one seed to every pixel. Pixels go by their flat index."""

    predecessors: Array

    def path_to(self, pixel: int) -> Array:
        """The pixels from the seed to `pixel`."""
        path, before = [], self.predecessors.item
        while pixel >= 0:
            path.append(pixel)
            pixel = before(pixel)
        return np.array(path[::-1])


class PixelGraph:
    """Links each pixel to its eight neighbours, at `link_costs` (u, v, 8) per unit length."""

    def __init__(self, link_costs: Array) -> None:
        nu, nv, links = link_costs.shape
        pixels = np.arange(nu * nv, dtype=np.int32).reshape(nu, nv)
        padded = np.pad(pixels, 1, constant_values=-1)
        heads = np.stack([padded[1 + du :, 1 + dv :][:nu, :nv] for du, dv in STEPS], axis=-1)
        # A link that would leave the raster leads back to its own pixel.
        heads = np.where(heads < 0, pixels[..., None], heads).ravel()
        starts = np.arange(0, heads.size + 1, links, dtype=np.int32)
        self._graph = csr_matrix((np.ones(heads.size), heads, starts), shape=(nu * nv, nu * nv))
        self._link_costs = link_costs.reshape(-1, links)
        self._lengths = np.linalg.norm(STEPS, axis=1).astype(np.float32)

    def search(self, seed: int, pixel_costs: Array) -> PathTree:
        """Dijkstra's search, with `pixel_costs` (u, v) added to each link that leaves a pixel."""
        costs = self._link_costs + pixel_costs.reshape(-1, 1)
        np.multiply(costs, self._lengths, out=self._graph.data.reshape(costs.shape))
        return PathTree(dijkstra(self._graph, indices=seed, return_predecessors=True)[1])
