"""Leave-one-out from leverages, for all penalties from one decomposition.

A left-out residual is the fitted one over one minus the leverage (Allen, 1974).
Behind a scaler, taking a row out also lowers each column's penalty a little. That is
no rank-one change, so its effect is summed as a series, to a bound on the remainder.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy.linalg import lapack

from ..._data import FloatArray, IntArray
from .._columns import CentredColumns
from .._moments import LEAST_REMAINDER, cholesky, row_blocks
from ..base import TOLERANCE
from .regression import LeastSquares

_MOST_TERMS = 50
# One decomposition serves penalties up to this factor apart with little loss of digits.
_PENALTY_RANGE = 1e4


def predict(
    regression: LeastSquares, alphas: FloatArray
) -> tuple[FloatArray, FloatArray]:
    data, columns, targets = regression.data, regression.columns, regression.targets
    n_rows, width = columns.shape
    weights, stretch = regression.leaving_factors()
    gram, products = regression.gram(), (targets.T * weights) @ columns
    scales: FloatArray = np.ones(width)
    if data.scaling.rescales:
        is_centred = data.weights is None and regression.has_intercept
        scaled = CentredColumns(
            data, (columns, regression.column_mean) if is_centred else None
        )
        scales = np.sqrt(scaled.ceilings)
    values = np.empty((len(alphas), targets.shape[1], n_rows))
    rounding = np.empty((len(alphas), n_rows))
    for chosen, path in _paths(regression, gram, products, scales, alphas):
        for block in row_blocks(n_rows, max(width, len(path.alphas))):
            rows = _LeftOut(
                columns[block] @ path.basis,
                targets[block].T,
                weights[block] * stretch[block],
            )
            residuals, slack = path.leave_out(rows)
            if data.scaling.rescales:
                lost = scaled.lost(data.splits.test_rows[block])
                slack = path.rescale(rows, residuals, slack, lost)
            values[chosen, :, block] = rows.targets - stretch[block] * residuals
            rounding[chosen, block] = path.rounding(slack / stretch[block])
    return values, rounding


@dataclass(frozen=True)
class _LeftOut:
    projected: FloatArray
    targets: FloatArray
    # Taking a row out takes this multiple of its outer product from the Gram matrix.
    downdate: FloatArray


@dataclass(frozen=True)
class _PenaltyPath:
    """Fits on all rows. The inverse for penalty k is ``basis * gains[k] @ basis.T``."""

    alphas: FloatArray
    basis: FloatArray
    gains: FloatArray
    # In the basis: shape (penalties, targets, basis vectors).
    coefficients: FloatArray
    scales: FloatArray
    conditions: FloatArray
    offsets: FloatArray
    # Below this slack, an unpenalised fit might drop a singular value.
    least_slack: float
    target_scale: float

    def leave_out(self, rows: _LeftOut) -> tuple[FloatArray, FloatArray]:
        """Return the rows' residuals when left out, and one minus their leverages."""
        slack = 1 - self.gains @ np.square(rows.projected).T * rows.downdate
        flat = self.coefficients.reshape(-1, self.basis.shape[1])
        fitted = (flat @ rows.projected.T).reshape(len(self.gains), *rows.targets.shape)
        return (rows.targets - fitted) / slack[:, None], slack

    def rounding(self, slack: FloatArray) -> FloatArray:
        amplified = self.conditions[:, None] / slack + self.offsets[:, None]
        return np.where(slack > self.least_slack, amplified, np.inf)

    def rescale(
        self, rows: _LeftOut, residuals: FloatArray, slack: FloatArray, lost: FloatArray
    ) -> FloatArray:
        """Correct the residuals for each fold's own scales. Return the slack left."""
        left = 1 - lost.max(axis=1)
        left[left < LEAST_REMAINDER] = 0
        if not self.alphas.any():
            return slack * left
        basis = self.basis * self.scales[:, None]
        for k, alpha in enumerate(self.alphas):
            inverse = (basis * self.gains[k]) @ basis.T
            solved = rows.projected @ (basis * self.gains[k]).T
            shift = (rows.downdate * residuals[k])[..., None] * solved
            term = (self.coefficients[k] @ basis.T)[:, None] - shift
            enough = 1e-3 * TOLERANCE * self.target_scale * left * slack[k]
            change, unfinished = _sum_series(
                inverse, solved, rows.downdate / slack[k], alpha * lost, term, enough
            )
            residuals[k] -= change / slack[k]
            slack[k, unfinished] = 0
        return slack * (left > 0)


def _sum_series(
    inverse: FloatArray,
    solved: FloatArray,
    downdate: FloatArray,
    penalty_drop: FloatArray,
    term: FloatArray,
    enough: FloatArray,
) -> tuple[FloatArray, np.ndarray]:
    """Sum each row's Neumann series for the drop in its penalties.

    That is ``solved @ (penalty_drop * term)`` over ``term <- B^-1 @ (penalty_drop *
    term)``, where ``B^-1`` is ``inverse + downdate * outer(solved, solved)``. Also
    return the rows whose remainder, by Cauchy and Schwarz, may still exceed ``enough``.
    """
    total = np.zeros(term.shape[:2])
    active = np.arange(len(solved))
    bound = enough**2 / np.vecdot(solved * penalty_drop, solved)
    for _ in range(_MOST_TERMS):
        weighted = penalty_drop * term
        going = (np.vecdot(weighted, term).max(axis=0) > bound) & (bound > 0)
        if not going.any():
            return total, active[:0]
        if 2 * np.count_nonzero(going) < len(going):
            active, solved, downdate, penalty_drop, bound = (
                array[going]
                for array in (active, solved, downdate, penalty_drop, bound)
            )
            weighted, going = weighted[:, going], going[going]
        along = np.vecdot(weighted, solved)
        total[:, active] += along
        term = weighted @ inverse
        term += (downdate * along)[..., None] * solved
    return total, active[going]


def _paths(
    regression: LeastSquares,
    gram: FloatArray,
    products: FloatArray,
    scales: FloatArray,
    alphas: FloatArray,
) -> Iterator[tuple[slice, _PenaltyPath]]:
    """Yield the fits for runs of the ascending penalties."""
    kept: IntArray = np.arange(len(gram))
    least_slack = 0.0
    scaled = gram / scales / scales[:, None]
    if regression.cutoff:
        kept = regression.spanning_columns(gram)
        room = regression.room_above_cutoff(scaled, len(kept))
        least_slack = 1 / room if room > 0 else np.inf
    scaled, identity = scaled[np.ix_(kept, kept)], np.eye(len(kept))
    start = 0
    while start < len(alphas):
        factor, condition = cholesky(scaled + alphas[start] * identity)
        # Whitening first keeps small columns accurate beside large ones.
        whiten = lapack.dtrtri(factor, lower=True)[0]
        eigenvalues, vectors = np.linalg.eigh(whiten @ whiten.T)
        reach = _PENALTY_RANGE / eigenvalues[-1] if condition < 1e6 else 0
        chosen = slice(start, np.searchsorted(alphas, alphas[start] + reach, "right"))
        basis = np.zeros((len(gram), len(kept)))
        basis[kept] = whiten.T @ vectors / scales[kept, None]
        gains = 1 / (1 + np.outer(alphas[chosen] - alphas[start], eigenvalues))
        coefficients = gains[:, None] * (products @ basis)
        yield (
            chosen,
            _PenaltyPath(
                alphas[chosen],
                basis,
                gains,
                coefficients,
                scales,
                condition + 1 / gains[:, -1],
                regression.offset_rounding(coefficients @ basis.T),
                least_slack,
                regression.target_scale,
            ),
        )
        start = chosen.stop
