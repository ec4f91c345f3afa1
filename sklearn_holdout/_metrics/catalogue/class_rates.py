"""Precision and its kin: ratios of a class's hits, true and predicted rows."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

import numpy as np
from scipy.special import pdtrc

from ..._data import FloatArray
from ..._inference import Design
from ..._inference.scales import FScores, Proportions
from ..class_counts import chain_rule, confusion_counts
from ..influence import Linearised, SmoothMetric
from ..metric import BINARY, CLASSES
from ..outputs import Outputs, ratio

# Each maps a class's counts to its numerator and denominator.
RATES: dict[str, Callable[..., tuple[FloatArray, FloatArray]]] = {
    "precision": lambda hits, true, predicted: (hits, predicted),
    "recall": lambda hits, true, predicted: (hits, true),
    "f1": lambda hits, true, predicted: (2 * hits, true + predicted),
    "jaccard": lambda hits, true, predicted: (hits, true + predicted - hits),
}


@dataclass(frozen=True)
class ClassRate(SmoothMetric):
    """One of ``RATES``, of the positive class or averaged over classes.

    As in scikit-learn, a class's 0/0 counts as 0. "macro" is the mean over the classes
    that are true or predicted, and "balanced" over those that are true.
    """

    rate: str
    average: Literal["binary", "macro", "weighted", "balanced"]

    def by_segment(self, outputs: Outputs) -> FloatArray:
        return self._value(confusion_counts(outputs), outputs)

    def as_in_scikit_learn(self, outputs: Outputs) -> FloatArray:
        counts = confusion_counts(outputs)
        is_quiet = (counts[1] > 0) & (counts[2] > 0)
        if self.average == "binary":
            is_quiet = is_quiet[:, [outputs.positive]] & self.accepts_labels(outputs)
        return np.where(is_quiet.all(axis=1), self._value(counts, outputs), np.nan)

    def accepts_labels(self, outputs: Outputs) -> bool:
        """Tell whether the scorer of this name can find its class among the labels."""
        return outputs.is_positive_one

    def linearise(self, outputs: Outputs, design: Design) -> Linearised:
        counts = confusion_counts(outputs)
        pooled = np.array([design.pool(each) for each in counts])
        numerator, denominator = RATES[self.rate](*pooled)
        rates = ratio(numerator, denominator)
        shares = ratio(
            weights := self._class_weights(pooled, outputs),
            weights.sum(axis=1)[:, None],
        )
        sizes = pooled[1].sum(axis=1)
        by_repeat = np.where(sizes > 0, np.vecdot(shares, rates), np.nan)
        # What a hit, a true row and a predicted row each add to the two sides.
        to_numerator, to_denominator = RATES[self.rate](*np.eye(3)[..., None, None])
        per_row = shares * ratio(1, denominator)
        slopes = per_row * (to_numerator - rates * to_denominator)
        if self.average == "weighted":
            slopes[1] += ratio(rates - by_repeat[:, None], sizes[:, None])
        counted = shares.any(axis=0)
        mean_shares = shares.mean(axis=0)[counted]
        scale = (FScores if self.rate == "f1" else Proportions)(
            (shares * rates).mean(axis=0)[counted] / mean_shares,
            mean_shares,
            self._effective_sizes(pooled, outputs, design)[counted],
        )
        return Linearised(
            self._value(counts, outputs),
            by_repeat,
            chain_rule(slopes, outputs, design),
            chain_rule(per_row * to_denominator, outputs, design),
            scale,
            may_vanish=self.average == "binary"
            and _some_fits_ignore(outputs.positive, outputs, design),
        )

    def _value(self, counts: FloatArray, outputs: Outputs) -> FloatArray:
        rates = ratio(*RATES[self.rate](*counts))
        weights = self._class_weights(counts, outputs)
        return ratio((rates * weights).sum(axis=1), weights.sum(axis=1), np.nan)

    def _class_weights(self, counts: FloatArray, outputs: Outputs) -> np.ndarray:
        """Return each class's weight in the average: shape (n_segments, n_classes)."""
        _, true, predicted = counts
        if self.average == "binary":
            return np.broadcast_to(np.arange(2) == outputs.positive, true.shape)
        if self.average == "weighted":
            return true
        return (true + predicted if self.average == "macro" else true) > 0

    def _effective_sizes(
        self, pooled: FloatArray, outputs: Outputs, design: Design
    ) -> FloatArray:
        """Count the rows of equal weight that each class's proportion rests on."""
        rate = RATES["jaccard" if self.rate == "f1" else self.rate]
        sums = squares = rate(*pooled.sum(axis=1))[1]
        if outputs.weights is not None:
            squares = rate(*confusion_counts(outputs.squared_weights()).sum(axis=1))[1]
        return ratio(sums * sums, squares) / design.n_repeats / design.coverage


def _some_fits_ignore(label: int, outputs: Outputs, design: Design) -> bool:
    """Tell whether splits that never predict a class may be more than chance."""
    if outputs.n_segments < 2 or design.clusterings:
        return False
    is_predicted = outputs.output == label
    n_silent = np.sum(np.bincount(outputs.segments, is_predicted) == 0)
    if not n_silent:
        return False
    side = (outputs.truth == label).astype(np.intp)
    rates = ratio(np.bincount(side, is_predicted, 2), np.bincount(side, minlength=2))
    rows = np.bincount(2 * outputs.segments + side, minlength=2 * outputs.n_segments)
    expected = np.prod((1 - rates) ** rows.reshape(-1, 2), axis=1).sum()
    # If most of its rows are missed, chance cannot be told from a fit that ignores it.
    return bool(rates[1] < 0.5 or pdtrc(n_silent - 1, expected) < 0.05)


OF_POSITIVE_CLASS = [ClassRate(name, name, "binary", targets=BINARY) for name in RATES]
METRICS = (
    *OF_POSITIVE_CLASS,
    *(
        ClassRate(
            f"{name}_macro", name, "macro", targets=CLASSES, averages_classes=True
        )
        for name in RATES
    ),
    *(
        ClassRate(f"{name}_weighted", name, "weighted", targets=CLASSES)
        for name in RATES
    ),
    ClassRate(
        "balanced_accuracy",
        "recall",
        "balanced",
        targets=CLASSES,
        averages_classes=True,
    ),
)
