"""Whether one candidate is clearly behind another, on the splits that both have run."""

import math
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import stdtrit

from .._data import FloatArray
from .._engine import HeldOutPredictions
from .._inference import Design, Measurement
from .._inference.scales import Areas
from .candidate_scores import CandidateScores
from .candidates import are_tied
from .prediction_scores import PredictionScorer


@dataclass(frozen=True)
class Standing:
    """One candidate's record so far, by one scorer.

    Attributes
    ----------
    results : CandidateScores
        Its scores on the splits so far, of which those under ``key`` count.
    reader : PredictionScorer or None
        What measures ``held_out``; None if the scorer gives only the splits' scores.
    design : Design
        How the rows of ``held_out`` depend on each other.
    """

    results: CandidateScores
    key: str
    held_out: HeldOutPredictions
    reader: PredictionScorer | None
    design: Design

    @property
    def scores(self) -> FloatArray:
        return self.results.test[self.key]

    @property
    def has_failed(self) -> bool:
        """Whether some score is not finite, or ``error_score`` stands in for it."""
        is_missing = (self.results.fit_failures or self.results.score_failures) and (
            self.results.error_score in self.scores
        )
        return bool(is_missing or not np.isfinite(self.scores).all())

    @cached_property
    def measurement(self) -> Measurement | None:
        """The score with each row's influence on it, if that can be had."""
        if self.has_failed or not self.reader or not (target := self.reader.target):
            return None
        scorer = self.reader.scorer
        output = self.held_out.stack(scorer.methods, target.classes)
        suits = scorer.function or (scorer.metric and scorer.metric.suits(target))
        if suits and output is not None:
            with suppress(ValueError), np.errstate(all="ignore"):
                return scorer.measure(output, target, self.design)
        return None

    def is_out(self, leader: "Standing | None", level: float) -> bool:
        """Test the gap to the leader at a one-sided level, by rows or else by splits.

        Forward in time both tests must agree, as one window may be like no other.
        """
        if not (mean := self.scores.mean()) > -np.inf:
            return True
        if leader is None or mean == np.inf or are_tied(mean, leader.scores.mean()):
            return False
        gaps = leader.scores - self.scores
        error, df = _error_by_rows(leader.measurement, self.measurement)
        by_rows = _is_significant(gaps.mean(), error, df, level)
        if df >= 1 and not (by_rows and self.design.times is not None):
            return by_rows
        df = len(gaps) - 1
        error = gaps.std() / math.sqrt(max(1, df))
        return _is_significant(gaps.mean(), error, df, level)


def _error_by_rows(
    first: Measurement | None, second: Measurement | None
) -> tuple[float, float]:
    """Return the standard error of the gap, and its degrees of freedom or else 0."""
    if not (first and second and first.scale and second.scale):
        return math.nan, 0
    paired = (first.uncertainty - second.uncertainty).of_fixed_model()
    df = min(paired.effective_rows, paired.effective_clusters, paired.n_resamples) - 1
    if not (paired.deviations and df >= 1):
        return math.nan, 0
    # A few wrong labels understate how many there could be, so one more is counted.
    span = 0.0 if isinstance(first.scale, Areas) else first.scale.span
    pseudo_count = paired.cluster_size * (span / paired.effective_rows) ** 2
    return abs(first.factor) * math.sqrt(paired.variance(extra=pseudo_count)), df


def _is_significant(gap: float, error: float, df: float, level: float) -> bool:
    return bool(df >= 1 and gap > stdtrit(df, 1 - level) * error)
