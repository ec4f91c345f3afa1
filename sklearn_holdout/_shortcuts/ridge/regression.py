"""The least-squares problem that every solver starts from.

A solver returns values of shape (penalties, targets, test rows), and for each penalty
and test row how many rounding errors, relative to the targets, a value may be off.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from scipy import linalg

from ..._data import FloatArray, IntArray
from .._moments import EPSILON, centre
from ..base import NotCovered, SplitData


@dataclass(frozen=True)
class LeastSquares:
    """Columns and targets, centred on all rows if there is an intercept."""

    data: SplitData
    has_intercept: bool
    columns: FloatArray
    column_mean: FloatArray
    targets: FloatArray
    target_mean: FloatArray
    # Unpenalised fits drop singular values below this share of the largest.
    cutoff: float

    @classmethod
    def of(cls, model: Any, data: SplitData) -> "LeastSquares":
        targets = data.y[:, None]
        if data.n_classes:
            first = 1 if data.n_classes == 2 else 0
            targets = np.where(targets == np.arange(first, data.n_classes), 1.0, -1.0)
        sides = [
            centre(side, data.weights) if model.fit_intercept else (side, 0 * side[0])
            for side in (data.X, targets)
        ]
        cutoff = 0.0
        if not hasattr(model, "alpha"):
            cutoff = max(model.tol, len(data.X) * data.epsilon)
        (X, X_mean), (Y, Y_mean) = sides
        return cls(data, model.fit_intercept, X, X_mean, Y, Y_mean, cutoff)

    @cached_property
    def target_scale(self) -> float:
        return float(np.abs(self.targets).mean())

    def gram(self) -> FloatArray:
        weights = self.data.weights
        rows = (
            self.columns if weights is None else self.columns * weights[:, None] ** 0.5
        )
        return rows.T @ rows

    def leaving_factors(self) -> tuple[FloatArray, FloatArray]:
        """Return each row's weight, and the factor by which it leaves the mean."""
        ones = np.ones(len(self.columns))
        weights = ones if self.data.weights is None else self.data.weights
        stretch = weights.sum() / (weights.sum() - weights)
        return weights, stretch if self.has_intercept else ones

    def offset_rounding(self, coefficients: FloatArray) -> FloatArray:
        """Count the rounding errors that a refit makes on columns far from zero.

        ``coefficients`` has shape (penalties, targets, columns).
        """
        offsets = np.abs(self.column_mean) * ~self.data.scaling.is_centred
        sizes = np.abs(coefficients) @ offsets
        return 4 * sizes.max(axis=1) / (self.target_scale or 1.0)

    def spanning_columns(self, gram: FloatArray) -> IntArray:
        """Return columns that give an unpenalised fit the predictions that all do."""
        used = np.flatnonzero(gram.diagonal() > 0)
        root = np.sqrt(gram.diagonal()[used])
        unit = gram[np.ix_(used, used)] / root / root[:, None]
        if not len(used):
            raise NotCovered("every column is constant")
        _, pivots, rank, _ = linalg.lapack.dpstrf(unit, tol=1e-12)
        kept, dropped = np.sort(pivots[:rank] - 1), pivots[rank:] - 1
        if len(dropped):
            mix = np.zeros((len(gram), len(dropped)))
            mix[used[kept]] = linalg.lstsq(
                unit[np.ix_(kept, kept)], unit[np.ix_(kept, dropped)]
            )[0]
            mix[used[dropped], np.arange(len(dropped))] = -1
            mix[used] /= root[:, None]
            if np.linalg.norm(self.columns @ mix) > 1e4 * EPSILON:
                raise NotCovered("columns are nearly, but not exactly, collinear")
        # What rounding leaves of a dropped column must fall below the fit's cutoff.
        noise = (
            np.abs(self.column_mean).max()
            * self.data.epsilon
            * len(self.columns) ** 0.5
        )
        if rank < len(gram) and (
            self.cutoff < 1e-10 or 100 * noise > self.cutoff * root.max()
        ):
            raise NotCovered("rounding decides the rank of the columns")
        return used[kept]

    def room_above_cutoff(self, gram: FloatArray, rank: int) -> float:
        """Return the factor by which an unpenalised fit's least eigenvalue is kept."""
        eigenvalues = np.linalg.eigvalsh(gram)
        return float(eigenvalues[-rank] / eigenvalues[-1] / (1.05 * self.cutoff) ** 2)


def mean_squares(table: FloatArray, weights: FloatArray | None) -> FloatArray:
    """Return each column's mean square; weighted or not, whichever is larger."""
    plain = np.einsum("ij,ij->j", table, table) / len(table)
    if weights is None:
        return plain
    weighted = np.einsum("i,ij,ij->j", weights, table, table) / weights.sum()
    return np.maximum(plain, weighted)


def narrowness(whole: FloatArray, train: FloatArray) -> FloatArray:
    """Return the most by which all rows' mean squares exceed a fit's, on the last axis.

    Centring and summing round at the scale of all rows, and test rows beyond the train
    rows' range magnify the fit's errors. Neither grows faster than this ratio.
    """
    return np.fmax.reduce(whole / train, axis=-1, initial=1.0)
