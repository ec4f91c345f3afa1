"""What ``bayes=`` adds to a comparison on data: the bound, and each model's excess."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, replace
from numbers import Real
from typing import Any

import numpy as np

from .._bayes import BayesBenchmarkScorer, BayesProblem
from .._bayes.from_data.estimate import estimate_in_design
from .._data import brief, cost_matrix
from .._inference import Bounded, Estimate, Measurement
from .._inference.winner import estimate_winner
from .._metrics import RowScores, measure_mean, named_scorer
from .arguments import Options
from .fitting import Setting
from .results.bayes_bound import is_estimated
from .results.evaluation import Evaluation


def check_bayes(bayes: Any, options: Options) -> Options:
    """Check ``bayes`` against the other keywords, and give them a problem's costs."""
    if isinstance(bayes, BayesProblem):
        costs = options.costs
        if costs is not None and not np.array_equal(
            cost_matrix(costs, bayes.classes), bayes.costs
        ):
            raise ValueError(
                f"costs must be the problem's; got {brief(costs)}. Leave them out, and "
                "give them to BayesProblem."
            )
        return replace(options, costs=bayes.costs) if bayes.has_costs else options
    if isinstance(bayes, str) and bayes == "estimate":
        if options.sample_weight is not None:
            raise ValueError(
                'bayes="estimate" cannot take sample_weight into account. Leave one of '
                "them out, or pass a known bound as a number."
            )
    elif bayes is not None and not _is_bound(bayes, options.costs is not None):
        raise ValueError(
            'bayes must be a BayesProblem, "estimate", or a known error rate from 0 to '
            f"below 1 (with costs, a cost); got {brief(bayes)}."
        )
    return options


def _is_bound(bayes: Any, has_costs: bool) -> bool:
    if isinstance(bayes, bool) or not isinstance(bayes, Real | Estimate):
        return False
    return math.isfinite(float(bayes)) if has_costs else 0 <= float(bayes) < 1


@dataclass(frozen=True)
class Bound:
    """The Bayes error that a comparison measures its models against.

    Attributes
    ----------
    error : Estimate
        The least possible error rate, or cost.
    row_scores : RowScores or None
        With a known problem, gives each prediction's negated regret.
    """

    error: Estimate
    row_scores: RowScores | None = None

    @classmethod
    def of(cls, bayes: Any, setting: Setting, options: Options) -> "Bound":
        target, confidence = setting.target, options.confidence
        if target.classes is None:
            raise ValueError(
                f"bayes needs one class for each row; got a {target.kind} target. "
                "Leave bayes out."
            )
        if isinstance(bayes, BayesProblem):
            scores = BayesBenchmarkScorer(bayes).prepare_row_scores(setting.X, target.y)
            return cls(bayes.bayes_error(), scores)
        if isinstance(bayes, Estimate):
            return cls(bayes)
        if not isinstance(bayes, str):
            return cls(Estimate(bayes, bayes, bayes, confidence, "given"))
        times, present = setting.resampling.times, np.unique(target.truth)
        # Without groups, these would only be copies, which the estimate finds itself.
        groups = None if options.groups is None else setting.resampling.groups
        return cls(
            estimate_in_design(
                setting.X,
                target.y,
                groups=None if groups is None else groups.codes,
                times=None if times is None else times.codes,
                costs=None
                if target.costs is None
                else target.costs[present][:, present],
                confidence=confidence,
                n_jobs=options.n_jobs,
                random_state=options.random_state,
            )
        )

    def capped_by(self, reports: Iterable[Evaluation], confidence: float) -> "Bound":
        """Keep an estimated bound below the upper end of the best model's loss.

        That end allows for the model's having been picked, as the best score is lucky.
        """
        claimed = [each for each in reports if not each._about.claim.refusal]
        if not is_estimated(self.error) or not claimed:
            return self
        losses = sorted(map(_measure_loss, claimed), key=lambda each: each.value)
        most = estimate_winner(losses, confidence, greater_is_better=False).high
        error = self.error
        value, low, high = np.fmin([error.value, error.low, error.high], most)
        return replace(self, error=replace(error, value=value, low=low, high=high))

    def excess(self, report: Evaluation, confidence: float) -> Estimate:
        """Return how much more a model's held-out predictions lose than the best rule.

        It is 0 for a model that scores beyond an estimated bound: only noise can do so.
        """
        outputs = report._measured("bayes").outputs
        target, design, labels = outputs.target, outputs.design, outputs.labels
        assert target.classes is not None
        if self.row_scores is not None:
            regrets = 0.0 - self.row_scores(design.rows, target.classes[labels])
            most = 1.0 if target.costs is None else np.ptp(target.costs, axis=1).max()
            found = measure_mean(regrets, Bounded(0.0, most), design)
            regret = found.estimate(confidence)
            return replace(regret, method=f"mean regret; {regret.method}")
        loss = _measure_loss(report).estimate(confidence)
        bound, gap = self.error, loss.value - self.error.value
        # Both come from the same rows and err together, so this is on the safe side.
        down = math.hypot(loss.value - loss.low, bound.high - bound.value)
        up = math.hypot(loss.high - loss.value, bound.value - bound.low)
        method = f"{target.loss_name} minus the Bayes error; {loss.method}"
        value, low, high = gap, gap - down, gap + up
        if is_estimated(self.error):
            value, low, high = max(value, 0.0), max(low, 0.0), max(value, 0.0) + up
        return Estimate(value, low, high, confidence, method)


def _measure_loss(report: Evaluation) -> Measurement:
    outputs = report._measured("bayes").outputs
    scorer = named_scorer(outputs.target.loss_name, outputs.target)
    return scorer.measure(outputs.labels, outputs.target, outputs.design)
