"""Leave-one-out: Newton steps from the full fit, with a row taken out of its Hessian.

A real solver stops once no entry of its gradient exceeds ``tol``. That moves a score by
at most ``tol`` times the 1-norm of the inverse Hessian times the row, so labels with a
wider margin are the optimum's. The first step is Pregibon's (1981) one-step estimate.
"""

from dataclasses import dataclass, fields
from typing import Any

import numpy as np

from ..._data import BoolArray, FloatArray, IntArray
from .._columns import CentredColumns
from .._moments import row_blocks, slices
from .._scaling import Fills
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
# The same for new fills, by the length of their move in the Hessian's metric.
_MOST_FILL_MOVE = 0.05
# The Hessian is the full fit's, which differs a little from that of a fold.
_SAFETY = 1.5
_BLOCK_VALUES = 2**16


def applies(model: Any, data: SplitData, n_coefficients: int) -> bool:
    n_rows = data.splits.n_rows
    return (
        data.splits.is_leave_one_out
        # Only an intercept makes up for the shift of a fold's means.
        and (model.fit_intercept or not data.scaling.shifts)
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
        self._columns = CentredColumns(data) if data.scaling.rescales else None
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
        if scaled := self._columns:
            # A scaler only changes how much each column is penalised.
            ratios = (1 - scaled.lost(rows)) * scaled.ceilings / scaled.scales**2
            variances[:, : design.n_penalised] = ratios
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
        is_mild &= self._fill_moves(rows) < _MOST_FILL_MOVE
        leverages[~is_mild] = 0
        fits = _NewtonIterates(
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
        if self._data.fills:
            # Only rows with gaps move. The row left out cancels, as its own fills stay.
            moved = np.flatnonzero(self._data.fills.gaps.any(axis=1))
            fits.gradients[:] += self._loss_gradients(fits, moved, self._data.fills)
            fits.gradients[:] -= self._loss_gradients(fits, moved, None)
        return fits

    def _fill_moves(self, rows: IntArray) -> FloatArray:
        """Bound how far each fold's new fills move the weighted, whitened columns."""
        if (fills := self._data.fills) is None:
            return np.zeros(len(rows))
        curvatures = np.einsum("icc->i", self._curvatures) @ fills.gaps
        variances = np.einsum("ajaj->j", self.optimum.inverse)[fills.columns]
        lengths = np.sqrt(curvatures * variances) / self._design.scales[fills.columns]
        return np.abs(fills.changes[rows]) @ lengths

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
        fits.gradients[:] = self._loss_gradients(fits, None, self._data.fills)
        fits.gradients[:] += fits.penalties[:, None] * fits.coefficients

    def _loss_gradients(
        self, fits: _NewtonIterates, rows: IntArray | None, fills: Fills | None
    ) -> FloatArray:
        """Sum the loss's gradients over these rows, by default the train rows."""
        design, some = self._design, slice(None) if rows is None else rows
        columns, targets = design.columns[some], design.targets[:, some]
        if fills:
            columns = np.hstack(
                [columns, fills.gaps[some] / design.scales[fills.columns]]
            )
        gradients = np.empty(fits.gradients.shape)
        for block in slices(len(fits.rows), max(8, _BLOCK_VALUES // targets.size)):
            own = fits.rows[block]
            coefficients = fits.coefficients[block].swapaxes(0, 1)
            if fills:
                moves = coefficients[..., fills.columns] * fills.changes[own]
                coefficients = np.concatenate([coefficients, moves], axis=2)
            scores = coefficients.reshape(-1, columns.shape[1]) @ columns.T
            residuals = probabilities(scores.reshape(len(targets), len(own), -1))
            residuals -= targets[:, None]
            residuals *= design.weights[some]
            if self._is_balanced:
                residuals *= fits.class_factors[block].take(design.y[some], axis=1)
            if rows is None:
                residuals[:, np.arange(len(own)), own] = 0
            sums = residuals.reshape(-1, len(columns)) @ columns
            sums = sums.reshape(coefficients.shape).swapaxes(0, 1)
            gradients[block] = fills.apply(sums, own) if fills else sums
        return gradients
