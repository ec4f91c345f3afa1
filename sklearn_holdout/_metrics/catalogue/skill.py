"""R² and its kin: the share of the best constant's loss that a model saves."""

from dataclasses import dataclass, field, replace

import numpy as np

from ..._data import FloatArray
from ..._inference import Design
from ..._inference.scales import Logarithmic
from ..._inference.tails import SquaredErrors
from ..influence import ColumnMean, Linearised, SmoothMetric
from ..metric import CLASSES, NUMBER, PROBABILITIES, weighted_median
from ..outputs import Outputs, ratio
from ..row_mean import RowMean
from .errors import ABSOLUTE_ERROR, SQUARED_ERROR
from .probabilities import BRIER_SCORE, LOG_LOSS

# A variance this far below the mean square is the rounding error of a constant.
_LEAST_VARIANCE = 1e-12


@dataclass(frozen=True)
class Skill(SmoothMetric):
    """One minus the ratio of a model's ``loss`` to that of the best constant.

    Forward in time the constant is a forecast, but not in the folds' own scores.
    """

    loss: RowMean
    is_skill: bool = field(default=True, kw_only=True)

    def losses(self, outputs: Outputs) -> tuple[FloatArray, FloatArray]:
        """Return each row's loss, by the model and by its segment's best constant."""
        constants = np.zeros_like(outputs.output)
        bounds = outputs.bounds
        for segment, rows in enumerate(outputs.each_segment()):
            weights = np.ones(len(rows.truth)) if rows.weights is None else rows.weights
            if not weights.any():
                continue
            if self.is_of_numbers:
                constant = self.best_constant(rows.truth, weights)
            else:
                constant = (
                    np.bincount(rows.truth, weights, rows.n_classes) / weights.sum()
                )
            constants[bounds[segment] : bounds[segment + 1]] = constant
        reference = self.loss.terms(replace(outputs, output=constants))
        return self.loss.terms(outputs), reference

    def by_segment(self, outputs: Outputs) -> FloatArray:
        losses, reference = map(outputs.total, self.losses(outputs))
        return 1 - ratio(losses, reference, np.nan)

    def as_in_scikit_learn(self, outputs: Outputs) -> FloatArray:
        return np.full(outputs.n_segments, np.nan)

    def linearise(self, outputs: Outputs, design: Design) -> Linearised:
        repeats = outputs.by_repeat(design)
        # The constant is at an optimum, so a row's influence on it adds nothing.
        losses, reference = self.losses(repeats)
        if outputs.forecast is not None:
            reference, _ = self.losses(replace(repeats, output=outputs.forecast))
        denominator = repeats.total(reference)
        left = ratio(repeats.total(losses), denominator, np.nan)
        influence = design.for_each_row(left) * reference - losses
        is_same = outputs.forecast is None and design.n_repeats == outputs.n_segments
        per_unit = design.for_each_row(ratio(1, denominator))
        scale = Logarithmic(perfect=1.0)
        if self.loss is SQUARED_ERROR:
            scale = SquaredErrors(perfect=1.0, losses=losses * per_unit)
        return Linearised(
            1 - left if is_same else self.by_segment(outputs),
            1 - left,
            influence * per_unit,
            design.for_each_row(ratio(1, repeats.total())),
            scale,
        )


@dataclass(frozen=True)
class _ExplainedShare(Skill):
    """R², or the explained variance, which forgives a constant error."""

    forgives_bias: bool = False

    def losses(self, outputs: Outputs) -> tuple[FloatArray, FloatArray]:
        errors = outputs.output - outputs.truth
        squares = (
            _squared_deviations(errors, outputs) if self.forgives_bias else errors**2
        )
        return squares, _squared_deviations(outputs.truth, outputs)

    def as_in_scikit_learn(self, outputs: Outputs) -> FloatArray:
        return self.by_segment(outputs)


def _squared_deviations(values: FloatArray, outputs: Outputs) -> FloatArray:
    """Square each value's distance from its segment's mean; 0 if all are equal."""
    values = values - values.mean()
    means = ratio(outputs.total(values), sizes := outputs.total())
    squares = np.square(values - means[outputs.segments])
    varies = outputs.total(squares) > _LEAST_VARIANCE * means**2 * sizes
    return squares if varies.all() else squares * varies[outputs.segments]


_OF_NUMBERS = (
    _ExplainedShare("r2", SQUARED_ERROR, targets=NUMBER),
    _ExplainedShare("explained_variance", SQUARED_ERROR, True, targets=NUMBER),
    Skill(
        "d2_absolute_error_score",
        ABSOLUTE_ERROR,
        targets=NUMBER,
        best_constant=weighted_median,
    ),
)
METRICS = (
    *_OF_NUMBERS,
    *map(ColumnMean.of, _OF_NUMBERS),
    Skill("d2_log_loss_score", LOG_LOSS, targets=CLASSES, methods=PROBABILITIES),
    Skill("d2_brier_score", BRIER_SCORE, targets=CLASSES, methods=PROBABILITIES),
)
