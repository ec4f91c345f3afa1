"""The area under the ROC curve: the share of pairs that a segment ranks rightly."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ..._data import BoolArray, FloatArray
from ..._inference import Design
from ..._inference.measurement import defined_mean
from ..._inference.scales import Areas
from ..influence import ColumnMean, Linearised, SmoothMetric, average, mean_of_defined
from ..metric import BINARY, CLASSES, PROBABILITIES, SCORES
from ..outputs import Outputs, ratio
from ..ranks import Thresholds, each_against_rest


@dataclass(frozen=True)
class AreaUnderRoc(SmoothMetric):
    """Of two classes, or a mean over classes.

    Attributes
    ----------
    one_against_one : bool
        Whether the mean is over pairs of classes (Hand and Till, 2001), and not over
        each class against the rest.
    by_prevalence : bool
        Whether a class, or a pair, weighs as much as its rows do.
    """

    one_against_one: bool = False
    by_prevalence: bool = False

    def by_segment(self, outputs: Outputs) -> FloatArray:
        areas = [
            _area(_balanced(outputs)[0] if balanced else outputs, *contest)
            for balanced in self._variants(outputs)
            for contest in _contests(outputs)
        ]
        return mean_of_defined(areas, self._weights(outputs.class_totals())[0])

    def linearise(self, outputs: Outputs, design: Design) -> Linearised:
        areas = []

        def parts() -> Iterator[Linearised]:
            for balanced in self._variants(outputs):
                for contest in _contests(outputs):
                    part = (_hand_and_till if balanced else _delong)(
                        outputs, *contest, design
                    )
                    areas.append(part.by_repeat)
                    yield part

        if outputs.n_classes == 2:
            return next(parts())
        totals = outputs.class_totals()
        pooled = design.pool(totals)
        weights, slopes = self._weights(pooled)
        mean = average(parts(), design, (self._weights(totals)[0], weights))
        if self.one_against_one and isinstance(scale := mean.scale, Areas):
            # The scale takes its parts as independent, but here the two areas of a pair
            # rest on the same rows. This is their overlap at a correlation of one half.
            overlap = 3 * (1 - 1 / outputs.n_classes) * len(self._variants(outputs))
            scale = replace(
                scale, sizes=scale.sizes / overlap, pairs=scale.pairs / overlap
            )
            mean = mean._replace(scale=scale)
        if not self.by_prevalence:
            return mean
        # A row also moves the classes' shares, and so the weights of their areas.
        gains = slopes * np.nan_to_num(areas - mean.by_repeat)
        gains = ratio(gains, (weights * np.isfinite(areas)).sum(axis=0))
        by_class = gains.reshape(-1, *pooled.T.shape).sum(axis=0).T
        sizes = pooled.sum(axis=1, keepdims=True)
        by_class = ratio(
            by_class - np.vecdot(by_class, ratio(pooled, sizes))[:, None], sizes
        )
        return mean._replace(
            influence=mean.influence + by_class[design.repeats, outputs.truth]
        )

    def _variants(self, outputs: Outputs) -> list[bool]:
        """Tell, for each set of areas in the mean, whether the rest is balanced.

        A class's mean area against each other class is its area against a rest in
        which all classes weigh the same.
        """
        if outputs.n_classes == 2 or not self.one_against_one:
            return [False]
        return [True, False] if self.by_prevalence else [True]

    def _weights(self, totals: FloatArray) -> tuple[Any, Any]:
        """Return each area's weight, and its derivative by its class's share.

        Both broadcast to (n_areas, len(totals)).
        """
        n_classes = totals.shape[1]
        if n_classes == 2 or not self.by_prevalence:
            return np.ones((1 if n_classes == 2 else n_classes, 1)), 0
        shares = ratio(totals, totals.sum(axis=1, keepdims=True)).T
        if not self.one_against_one:
            return shares, 1
        # A pair weighs the sum of its two shares: the class's own, and the other's.
        n_others = np.broadcast_to(np.count_nonzero(shares, axis=0) - 1, shares.shape)
        weights = np.vstack([n_others * shares, 1 - shares])
        return weights, np.vstack([n_others, -np.ones_like(shares)])


def _contests(outputs: Outputs) -> Iterator[tuple[BoolArray, FloatArray]]:
    # Of two classes either gives the same area; scikit-learn takes the second.
    return each_against_rest(replace(outputs, positive=1))


def _balanced(outputs: Outputs) -> tuple[Outputs, FloatArray]:
    """Give each class a weight of 1 in each segment; return each row's factor too."""
    factors = ratio(1, outputs.class_totals())[outputs.segments, outputs.truth]
    weights = factors if outputs.weights is None else factors * outputs.weights
    return replace(outputs, weights=weights), factors


def _pairs_won(ranks: Thresholds) -> tuple[FloatArray, FloatArray]:
    """Weigh the rows that a negative, and a positive, at each threshold wins against.

    A tie counts half.
    """
    return (
        ranks.at_or_above(ranks.positives) - ranks.positives / 2,
        ranks.at_or_below(ranks.negatives) - ranks.negatives / 2,
    )


def _area(outputs: Outputs, is_positive: BoolArray, scores: FloatArray) -> FloatArray:
    ranks = Thresholds.of(outputs, is_positive, scores)
    won = ranks.at_or_above(ranks.positives) - ranks.positives / 2
    pairs = ranks.total(ranks.positives) * ranks.total(ranks.negatives)
    return ratio(ranks.total(won * ranks.negatives), pairs, np.nan)


def _delong(
    outputs: Outputs, is_positive: BoolArray, scores: FloatArray, design: Design
) -> Linearised:
    """Return the components of DeLong, DeLong and Clarke-Pearson (1988)."""
    ranks = Thresholds.of(outputs, is_positive, scores)
    by_negative, by_positive = _pairs_won(ranks)
    won = np.append(by_negative, by_positive)[
        ranks.of_row + is_positive * len(by_negative)
    ]
    sides = np.array([outputs.total(is_positive), outputs.total(~is_positive)])
    pairs = sides[0] * sides[1]
    # Sums of weights round.
    wins = np.clip(ranks.total(by_negative * ranks.negatives), 0, pairs)
    by_segment = ratio(wins, pairs, np.nan)
    by_repeat = ratio(design.pool(wins), design.pool(pairs), np.nan)
    per_pair = ratio(1, design.pool(pairs))[design.repeat_of_segment]
    # A pair's two rows share its fold's distance from the pooled area.
    centres = np.nan_to_num((by_segment + by_repeat[design.repeat_of_segment]) / 2)
    segments = outputs.segments
    opponents = (sides * per_pair)[is_positive.view(np.uint8), segments]
    influence = won * per_pair[segments] - opponents * centres[segments]
    scale = None
    if n_repeats := np.isfinite(by_repeat).sum():
        squared = outputs.squared_weights()
        squares = np.array([squared.total(is_positive), squared.total(~is_positive)])
        by_rows = np.sum(squares * (sides[::-1] * per_pair) ** 2) / 2
        by_pairs = squares[0] * squares[1] @ per_pair**2
        sizes = n_repeats / design.coverage / np.array([[by_rows], [by_pairs]])
        scale = Areas(np.array([defined_mean(by_repeat)]), np.ones(1), *sizes)
    return Linearised(by_segment, by_repeat, influence, opponents / 2, scale)


def _hand_and_till(
    outputs: Outputs, is_positive: BoolArray, scores: FloatArray, design: Design
) -> Linearised:
    """Return the components of a class's mean area against each other class."""
    balanced, factors = _balanced(outputs)
    area = _delong(balanced, is_positive, scores, design)
    # A row's weight is taken from the others of its class and segment.
    sums = balanced.class_totals(area.influence)[outputs.segments, outputs.truth]
    gaps = np.nan_to_num(area.by_segment - area.by_repeat[design.repeat_of_segment])
    influence = area.influence - sums + area.leverage * gaps[outputs.segments]
    return area._replace(
        influence=influence * factors, leverage=area.leverage * factors
    )


ROC_AUC = AreaUnderRoc("roc_auc", targets=BINARY, methods=SCORES, is_ranking=True)
METRICS = (
    ROC_AUC,
    ColumnMean.of(ROC_AUC),
    *(
        AreaUnderRoc(
            f"roc_auc_{contest}{suffix}",
            one_against_one=contest == "ovo",
            by_prevalence=bool(suffix),
            targets=CLASSES,
            methods=PROBABILITIES,
            is_ranking=True,
            takes_weights=contest == "ovr",
            averages_classes=not suffix,
        )
        for contest in ("ovr", "ovo")
        for suffix in ("", "_weighted")
    ),
)
