"""Leave-one-out: Newton steps from the full fit, with a row taken out of its Hessian.

A real solver stops once no entry of its gradient exceeds ``tol``. That moves a score by
at most ``tol`` times the 1-norm of the inverse Hessian times the row, so labels with a
wider margin are the optimum's. The first step is Pregibon's (1981) one-step estimate.
"""

from dataclasses import dataclass, fields
from typing import Any

import numpy as np

from ..._data import BoolArray, FloatArray, IntArray
from .._moments import row_blocks, variance_lost
from ..base import SplitData
from .objective import DesignMatrix, probabilities
from .optimum import find_optimum

_MOST_STEPS = 12
# Each step must leave at most this share of the way, which bounds the sum of the rest.
_SLOWEST_RATE = 0.7
# A step that moves no score further leaves the Hessian nearly as it is.
_SHORT_STEP = 0.3
# A row that takes more of the curvature or of a variance with it changes the Hessian
# too much.
_MOST_LEVERAGE = 0.8
_MOST_VARIANCE_LOST = 0.5
# The Hessian is the full fit's, which differs a little from that of a fold.
_SAFETY = 1.5
_BLOCK_VALUES = 2**16


def applies(model: Any, data: SplitData, n_coefficients: int) -> bool:
    n_rows = data.splits.n_rows
    return (
        data.splits.is_leave_one_out
        # Only an intercept makes up for the shift of a fold's means.
        and (model.fit_intercept or not data.scaler.with_mean)
        # One more fit and the inverse Hessian must be cheap beside refitting.
        and n_rows >= 20
        and n_coefficients <= min(max(200, n_rows), 2000)
    )


@dataclass(frozen=True)
class _NewtonIterates:
    """Unfinished fits, each without one row. Arrays have an entry for each fit."""

    rows: IntArray
    coefficients: FloatArray
    gradients: FloatArray
    penalties: FloatArray
    class_factors: FloatArray
    # The full fit's inverse Hessian times the row, for each output.
    directions: FloatArray
    # Times ``directions``, it gives the same for the Hessian without the row.
    corrections: FloatArray
    curvatures: FloatArray
    # How far a step of unit length can move any row's scores.
    reach: FloatArray
    last_length: FloatArray

    def take(self, kept: BoolArray) -> "_NewtonIterates":
        return _NewtonIterates(
            *(getattr(self, field.name)[kept] for field in fields(self))
        )


class FullFit:
    """The optimum on all rows, from which those without each row are found."""

    def __init__(self, model: Any, design: DesignMatrix, data: SplitData) -> None:
        self._design, self._data = design, data
        self._is_balanced = bool(model.class_weight)
        self.optimum = optimum = find_optimum(model, design, data)
        self._means = design.columns.mean(axis=0)
        scores = optimum.coefficients @ design.columns.T
        self._residuals = (probabilities(scores) - design.targets) * design.weights
        self._curvatures = design.curvatures(optimum.coefficients)
        self._class_gradients = np.stack(
            [
                self._residuals[:, members] @ design.columns[members]
                for members in (design.y == c for c in range(data.n_classes))
            ]
        )
        # A difference of two scores moves further than either.
        summed = np.einsum("aiaj->ij", optimum.inverse) * min(len(scores), 2)
        self._reach = np.sqrt(np.vecdot(design.columns @ summed, design.columns).max())

    def held_out_scores(self) -> FloatArray:
        """Return each row's scores when it is left out; NaN if they are undecided."""
        n_outputs, width = self._design.shape
        scores = np.full((self._data.splits.n_rows, n_outputs), np.nan)
        for block in row_blocks(len(scores), n_outputs**2 * width):
            fits = self._start(self._data.splits.test_rows[block])
            for _ in range(_MOST_STEPS):
                if not len(fits.rows):
                    break
                fits = self._step(fits, scores)
                self._update_gradients(fits)
        return scores

    def _start(self, rows: IntArray) -> _NewtonIterates:
        design, n_rows = self._design, self._data.splits.n_rows
        columns, y = design.columns[rows], design.y[rows]
        variances = np.ones_like(columns)
        if self._data.scaler.with_std:
            # A scaler only changes how much each column is penalised.
            lost = variance_lost(columns - self._means, n_rows)
            variances = (1 - lost) * n_rows / (n_rows - 1)
        factors = np.ones((len(rows), self._data.n_classes))
        each = np.arange(len(rows))
        if self._is_balanced:
            factors *= (n_rows - 1) / n_rows
            factors[each, y] /= 1 - 1 / np.bincount(design.y)[y]
        penalties = self.optimum.penalty * variances
        residuals = self._residuals.T[rows] * factors[each, y, None]
        gradients = np.tensordot(factors, self._class_gradients, 1)
        gradients -= residuals[:, :, None] * columns[:, None]
        gradients += penalties[:, None] * self.optimum.coefficients
        directions = np.tensordot(columns, self.optimum.inverse, (1, 1))
        curvatures = self._curvatures[rows]
        leverages = np.einsum("icdj,ij->icd", directions, columns) @ curvatures
        kept = 1 - np.einsum("icc->i", leverages)
        is_mild = (kept > 1 - _MOST_LEVERAGE) & (
            variances.min(axis=1) > 1 - _MOST_VARIANCE_LOST
        )
        leverages[~is_mild] = 0
        return _NewtonIterates(
            rows,
            np.broadcast_to(self.optimum.coefficients, gradients.shape),
            gradients,
            penalties,
            factors,
            directions.reshape(*gradients.shape[:2], -1),
            np.linalg.inv(np.eye(design.shape[0]) - leverages),
            curvatures,
            self._reach / np.sqrt(kept),
            np.full(len(rows), np.inf),
        ).take(is_mild)

    def _step(self, fits: _NewtonIterates, decided: FloatArray) -> _NewtonIterates:
        """Take a step, store the scores that it decides, and return the other fits."""
        columns = self._design.columns[fits.rows]
        size = self.optimum.coefficients.size
        gradients = fits.gradients.reshape(-1, 1, size)
        directions = fits.corrections @ fits.directions
        steps = gradients[:, 0] @ self.optimum.inverse.reshape(size, size)
        steps += (gradients @ fits.directions.mT @ fits.curvatures @ directions)[:, 0]
        length = np.sqrt(np.abs(np.vecdot(steps, gradients[:, 0])))
        fits.coefficients[:] -= steps.reshape(fits.coefficients.shape)
        scores = np.einsum("icj,ij->ic", fits.coefficients, columns)
        margins, spans, stopping = self._margins(scores, directions, columns)
        remaining = spans * length[:, None] * _SAFETY / (1 - _SLOWEST_RATE)
        is_shrinking = length <= _SLOWEST_RATE * fits.last_length
        is_local = is_shrinking & (length * fits.reach <= _SHORT_STEP)
        is_decided = is_local & np.all(
            (margins > stopping + remaining) & (remaining <= self.optimum.accuracy),
            axis=1,
        )
        is_close = is_local & np.any(margins + remaining / 4 < stopping, axis=1)
        decided[fits.rows[is_decided]] = scores[is_decided]
        fits.last_length[:] = length
        return fits.take(is_shrinking & ~is_decided & ~is_close)

    def _margins(
        self, scores: FloatArray, directions: FloatArray, columns: FloatArray
    ) -> tuple[FloatArray, FloatArray, FloatArray]:
        """Return each best class's leads, and how far they can move.

        The moves are those of a step of unit length, and of a real solver's stopping.
        """
        n_outputs, width = self._design.shape
        directions = directions.reshape(len(scores), n_outputs, n_outputs, width)
        squares = np.einsum("icdj,ij->icd", directions, columns)
        if n_outputs == 1:
            margins, spans = np.abs(scores), squares[:, 0]
        else:
            each, best = np.arange(len(scores)), scores.argmax(axis=1)
            margins = scores[each, best, None] - scores
            margins[each, best] = np.inf
            own = np.einsum("icc->ic", squares)
            spans = own + own[each, best, None] - 2 * squares[each, best]
            directions = directions - directions[each, None, best]
        stopping = self.optimum.last_gradient * np.abs(directions).sum(axis=(2, 3))
        return margins, np.sqrt(np.abs(spans)), _SAFETY * stopping

    def _update_gradients(self, fits: _NewtonIterates) -> None:
        design = self._design
        n_rows, width = design.columns.shape
        size = max(8, _BLOCK_VALUES // design.targets.size)
        for start in range(0, len(fits.rows), size):
            block = slice(start, start + size)
            coefficients = fits.coefficients[block].swapaxes(0, 1)
            scores = coefficients.reshape(-1, width) @ design.columns.T
            residuals = probabilities(scores.reshape(design.shape[0], -1, n_rows))
            residuals -= design.targets[:, None]
            residuals *= design.weights
            if self._is_balanced:
                residuals *= fits.class_factors[block].take(design.y, axis=1)
            residuals[:, np.arange(residuals.shape[1]), fits.rows[block]] = 0
            sums = residuals.reshape(-1, n_rows) @ design.columns
            penalty_gradient = fits.penalties[block] * coefficients
            fits.gradients[block] = (
                sums.reshape(penalty_gradient.shape) + penalty_gradient
            ).swapaxes(0, 1)
