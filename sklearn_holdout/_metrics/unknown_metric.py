"""A metric of which nothing is known but what calling it shows."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np

from .._data import BoolArray, FloatArray
from .._data.target import Target
from .._inference.scales import Bounded, Linear, Logarithmic, Scale
from .half_samples import ResampledMetric
from .metric import LABELS, weighted_mean
from .outputs import Outputs
from .probes import extreme_probes

_Score = Callable[[Outputs], float]


@dataclass(frozen=True)
class UnknownMetric(ResampledMetric):
    """``is_size_free`` is false if it grows with the rows, as a total does."""

    is_size_free: bool

    @property
    def pools_segments(self) -> bool:
        return self.is_size_free and not self.is_ranking

    def half_sample(self, outputs: Outputs, is_kept: BoolArray) -> Outputs:
        if outputs.n_classes:
            # Keep a row of each class, true or predicted, or the scorer would warn.
            first = 0 if self.pools_segments else outputs.segments * outputs.n_classes
            for labels in (outputs.truth, outputs.output)[
                : 1 + (self.methods == LABELS)
            ]:
                cells, rows = np.unique(first + labels, return_index=True)
                is_kept[rows[~np.isin(cells, (first + labels)[is_kept])]] = True
        return outputs.take(
            np.flatnonzero(is_kept).repeat(1 if self.is_size_free else 2)
        )

    def effective_share(self, outputs: Outputs) -> float:
        share = super().effective_share(outputs)
        counts = np.unique_counts(outputs.truth).counts if outputs.n_classes else ()
        if len(counts) < 2:
            return share
        # The score may rest on the rare classes: of two, on about the rarer's rows.
        return (
            share
            * (len(counts) - 1)
            / 2
            / np.mean(len(outputs.truth) / np.array(counts))
        )


def guess_scale(
    score: _Score, target: Target, methods: tuple[str, ...], typical: FloatArray
) -> Scale:
    """Infer the range from the scores of perfect outputs and of the worst."""
    perfect, others = [], list(typical)
    for right, wrong in extreme_probes(target, methods):
        perfect.append(score_or_nan(score, right))
        others += [score_or_nan(score, each) for each in wrong]
    best = np.round(perfect[0], 9)
    gaps = np.array(others)[np.isfinite(others)] - best
    if not (
        np.allclose(perfect, best)
        and len(gaps)
        and (gaps.min() >= 0 or gaps.max() <= 0)
    ):
        return Linear()
    worst = np.round(best + gaps[np.abs(gaps).argmax()], 9)
    if target.kind == "regression" or (methods != LABELS and abs(worst - best) > 2):
        return Logarithmic(perfect=best)
    return Bounded(min(best, worst), max(best, worst))


def search_constant(
    score: _Score,
    kind: str,
    methods: tuple[str, ...],
    truth: np.ndarray,
    weights: FloatArray,
) -> np.ndarray:
    """Try the mean and many quantiles, or the sets of the most frequent labels."""
    mean, levels = weighted_mean(truth, weights), np.linspace(0, 1, 21)
    if methods != LABELS:
        return mean
    constants = [mean, *np.quantile(truth, levels, axis=0)]
    if kind == "multilabel":
        constants = [(mean >= x) * 1 for x in np.unique(np.quantile(mean, levels))]
    segments = np.zeros(len(truth), dtype=np.intp)
    rows = Outputs(truth, truth, segments, 1, weights if np.ptp(weights) else None)
    outputs = (
        replace(rows, output=np.repeat([x], len(truth), axis=0)) for x in constants
    )
    return constants[
        np.nan_to_num([score_or_nan(score, x) for x in outputs], nan=-np.inf).argmax()
    ]


def score_or_nan(score: _Score, outputs: Outputs) -> float:
    with suppress(ValueError), np.errstate(all="ignore"):
        return score(outputs)
    return np.nan
