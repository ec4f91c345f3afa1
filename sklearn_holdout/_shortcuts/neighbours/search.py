"""A quick search for near rows, and how far rounding may move a distance."""

from functools import cached_property
from typing import Any

import numpy as np
from scipy.spatial.distance import cdist
from sklearn.neighbors import NearestNeighbors

from ..._data import FloatArray, IntArray
from .._moments import EPSILON, slices

POWERS = {
    "chebyshev": np.inf,
    "cityblock": 1.0,
    "euclidean": 2.0,
    "l1": 1.0,
    "l2": 2.0,
    "manhattan": 1.0,
}
# Up to this many pairs of rows, comparing them all is quicker than a tree.
_FEW_PAIRS = 2**19
_BLOCK_PAIRS = 2**16


def power_of(model: Any) -> float:
    """Return the power of the model's Minkowski distance."""
    return POWERS.get(model.metric, float(model.p))


def lengths(vectors: FloatArray, power: float) -> FloatArray:
    if power == 2:
        return np.sqrt(np.einsum("...j,...j->...", vectors, vectors))
    return np.linalg.norm(vectors, power, axis=-1)


def expansion_error(distances: FloatArray, norms: FloatArray, width: int) -> FloatArray:
    """Bound the error of ``|a|² - 2ab + |b|²``, given the distances and ``|a|``."""
    return (width + 4) / 2 * EPSILON * (2 * norms + distances) ** 2


class NearestRows:
    """Finds the rows of a roughly centred pool that are nearest to others."""

    def __init__(self, model: Any, pool: FloatArray) -> None:
        self._model, self._pool, self._power = model, pool, power_of(model)

    def nearest(self, queries: FloatArray, count: int) -> tuple[IntArray, FloatArray]:
        """Return each query's near rows, in any order, and a distance to all others."""
        n_pool, width = self._pool.shape
        if count >= n_pool:
            every = np.broadcast_to(np.arange(n_pool), (len(queries), n_pool))
            return every, np.full(len(queries), np.inf)
        if len(queries) * n_pool <= _FEW_PAIRS and self._power in (1, 2, np.inf):
            rows, reach = self._compare_all(queries, count)
        else:
            distances, rows = self._index.kneighbors(queries, count)
            reach = distances[:, -1]
        norms = lengths(queries, self._power)
        if self._power == 2:
            squared = reach**2 - expansion_error(reach, norms, width)
            reach = np.sqrt(np.maximum(squared, 0))
        # The pool was centred by way of its first row.
        norms += lengths(self._pool[0], self._power)
        return rows, np.maximum(reach - (width + 8) * EPSILON * (norms + reach), 0)

    @cached_property
    def _index(self) -> NearestNeighbors:
        settings = self._model.get_params()
        del settings["weights"]
        return NearestNeighbors(**settings).fit(self._pool)

    @cached_property
    def _half_squares(self) -> FloatArray:
        return np.einsum("ij,ij->i", self._pool, self._pool) / 2

    def _compare_all(
        self, queries: FloatArray, count: int
    ) -> tuple[IntArray, FloatArray]:
        rows = np.empty((len(queries), count), dtype=np.intp)
        reach = np.empty(len(queries))
        for block in slices(len(queries), max(16, _BLOCK_PAIRS // len(self._pool))):
            ranks = self._ranks(queries[block])
            order = ranks.argpartition(count, axis=1)
            rows[block] = order[:, :count]
            reach[block] = ranks[np.arange(len(order)), order[:, count]]
        if self._power == 2:
            reach = np.sqrt(np.maximum(2 * reach + lengths(queries, 2) ** 2, 0))
        return rows, reach

    def _ranks(self, queries: FloatArray) -> FloatArray:
        """Return distances or, if Euclidean, half their squares less the queries'."""
        if self._power != 2:
            return cdist(queries, self._pool, "minkowski", p=self._power)
        products = queries @ self._pool.T
        return np.subtract(self._half_squares, products, out=products)
