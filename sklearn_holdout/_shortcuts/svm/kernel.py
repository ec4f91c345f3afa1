"""The RBF kernel, to the digits that libsvm would compute and use.

libsvm stops short of its optimum, so only the same path gives the same model. Its
solver sees the kernel rounded to float32. A matrix product gives those same values, but
for the few that lie near halfway between two, which are computed again in libsvm's way.
"""

import math
from functools import cached_property

import numpy as np
from scipy.linalg.blas import ddot

from ..._data import FloatArray
from .._moments import EPSILON, row_blocks


class RadialKernel:
    """The kernels of one split, for any ``gamma``.

    Attributes
    ----------
    X : ndarray of shape (n_train + n_test, n_columns)
        The train rows, then the test rows.
    """

    def __init__(self, X: FloatArray, n_train: int) -> None:
        self.X, self._n_train = X, n_train
        self._squares = np.vecdot(X, X)

    def error(self, gamma: float) -> float:
        """Return the share by which a value may differ from libsvm's."""
        n_roundings = 8 + 2 * math.sqrt(self.X.shape[1])
        return EPSILON * (4 + 2 * n_roundings * gamma * self._squares.max())

    def values(self, gamma: float) -> FloatArray:
        """Return the kernel between all rows and the train rows.

        The next call overwrites it.
        """
        distances, values = self._arrays
        error, n_train = self.error(gamma), self._n_train
        for rows in row_blocks(*values.shape):
            block = np.multiply(distances[rows], -gamma, out=values[rows])
            np.exp(block, out=block)
            block = values[:n_train][rows]
            low, high = (np.float32(block * (1 + shift)) for shift in (-error, error))
            for position in np.flatnonzero(low != high).tolist():
                row, column = divmod(position, n_train)
                block[row, column] = self._as_in_libsvm(rows.start + row, column, gamma)
        return values

    @cached_property
    def _arrays(self) -> tuple[FloatArray, FloatArray]:
        """The squared distances, and room for a kernel."""
        distances = self.X @ (-2 * self.X[: self._n_train]).T
        for rows in row_blocks(*distances.shape):
            distances[rows] += (
                self._squares[rows, None] + self._squares[: self._n_train]
            )
        # The diagonal is the one part that the solver keeps in float64.
        np.fill_diagonal(distances, 0.0)
        return distances, np.empty_like(distances)

    def _as_in_libsvm(self, row: int, column: int, gamma: float) -> float:
        a, b = self.X[row], self.X[column]
        return math.exp(-gamma * (ddot(a, a) + ddot(b, b) - 2 * ddot(a, b)))
