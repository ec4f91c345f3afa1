"""Every candidate's scores on every split."""

import warnings
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from numbers import Real
from typing import Any

import numpy as np
from sklearn.exceptions import FitFailedWarning

from .._data import FloatArray, brief
from .._engine import (
    Candidate,
    CrossValidation,
    Failure,
    HeldOutPredictions,
    predict_held_out,
)
from .._meta_estimators import Binding
from .._metrics import LABELS, Scorer
from .fitted_scores import Inspector, as_number
from .prediction_scores import PredictionScorer, needs_pooling
from .request import Request
from .scorers import Plan, Scorers, plan_scoring

# Candidates are run in batches whose predictions hold about this many values.
_BATCH_VALUES = 2**25


@dataclass
class Scores:
    """One candidate's results. A key in ``pooled`` has NaN for every split."""

    engine: str
    fit_time: FloatArray
    score_time: FloatArray
    fit_failures: dict[int, Failure]
    estimators: list[Any] = field(default_factory=list)
    test: dict[str, FloatArray] = field(default_factory=dict)
    train: dict[str, FloatArray] = field(default_factory=dict)
    pooled: dict[str, float] = field(default_factory=dict)
    score_failures: list[Failure] = field(default_factory=list)
    returned_dicts: bool = False


def raises_errors(error_score: Any) -> bool:
    if isinstance(error_score, Real) or error_score == "raise":
        return error_score == "raise"
    raise ValueError(
        f'error_score must be "raise" or a number; got {brief(error_score)}.'
    )


@dataclass
class CandidateScorer:
    """Runs candidates on a job's folds, and scores them as scikit-learn would."""

    job: CrossValidation
    request: Request
    scorers: Scorers
    prepared: Mapping[str, Scorer]
    error_score: Any
    scores_train: bool
    keeps_estimators: bool = False

    def __post_init__(self) -> None:
        self._params = self.scorers.deal(self.request.score_params)
        self._by_source: dict[tuple[str, Any, bool], PredictionScorer] = {}

    def plan(self, candidate: Any) -> Plan:
        if self.job.y is None:
            return Plan(False, {})
        plan = plan_scoring(candidate, self.scorers, self.prepared, self._params)
        is_mixed = len(plan.from_predictions) < len(self.scorers.each)
        if is_mixed and not self.job.folds.has_one_row_tests:
            return Plan(plan.classifier, {})  # Scored together, they share predictions.
        return plan

    def run(self, bindings: Sequence[Binding], plans: Sequence[Plan]) -> list[Scores]:
        width = 1
        if set(plans[0].methods) - {LABELS} and self.job.has_labels:
            width = len(self.job.labels.values)
        size = max(1, _BATCH_VALUES // max(1, width * len(self.job.folds.test_rows)))
        scores: list[Scores] = []
        for start in range(0, len(bindings), size):
            batch = slice(start, start + size)
            models = list(map(self._model, bindings[batch], plans[batch]))
            results = predict_held_out(self.job, models)
            scores += map(self._score, results, plans[batch])
            self._settle_ties(scores[batch], results, plans[batch])
        self._report_failures(scores)
        return scores

    def _model(self, binding: Binding, plan: Plan) -> Candidate:
        keys = [key for key in self.scorers.each if key not in plan.from_predictions]
        inspector = None
        if keys or self.scores_train or self.keeps_estimators:
            inspector = Inspector(
                self.request,
                self.scorers,
                self._params,
                keys,
                self.scores_train,
                self.keeps_estimators,
                self.job.raise_errors,
            )
        return Candidate(binding.estimator, plan.methods, binding.fit_params, inspector)

    def _scorer(self, key: str, plan: Plan) -> PredictionScorer:
        scorer = plan.from_predictions[key]
        kind = (key, scorer.name, plan.classifier)
        if kind not in self._by_source:
            self._by_source[kind] = PredictionScorer(
                self.job, scorer, plan.classifier, self._params[key]
            )
        return self._by_source[kind]

    def _score(self, held_out: HeldOutPredictions, plan: Plan) -> Scores:
        outcomes = dict(sorted(held_out.outcomes.items()))
        failed = {s: o.fit_failure for s, o in outcomes.items() if o.fit_failure}
        scores = Scores(held_out.engine, *held_out.times(), failed)
        for key in plan.from_predictions:
            scorer = self._scorer(key, plan)
            if needs_pooling(scorer.scorer, self.job):
                scores.test[key] = np.full(self.job.folds.n_splits, np.nan)
                scores.pooled[key] = self._number(scorer.pooled(held_out), key, scores)
                continue
            scores.test[key], others = scorer.by_split(held_out)
            for split, score in others.items():
                scores.test[key][split] = self._number(score, key, scores)
        for split, outcome in outcomes.items():
            if failure := outcome.response_failures.get("inspect"):
                raise RuntimeError(f"The scorers could not be called.\n{failure.trace}")
            if outcome.inspected:
                self._enter(scores, scores.test, outcome.inspected.test, split)
                self._enter(scores, scores.train, outcome.inspected.train, split)
            if self.keeps_estimators:
                scores.estimators.append(
                    outcome.inspected and outcome.inspected.estimator
                )
        return scores

    def _enter(
        self,
        scores: Scores,
        side: dict[str, FloatArray],
        found: dict[str, Any],
        split: int,
    ) -> None:
        if not self.scorers.is_multimetric and isinstance(found.get("score"), dict):
            found, scores.returned_dicts = found["score"], True
        for key, score in found.items():
            if key not in side:
                side[key] = self.on_splits(side, key)
            side[key][split] = self._number(score, key, scores)

    def on_splits(self, side: Mapping[str, FloatArray], key: str) -> FloatArray:
        """Return a side's scores; if it has none, every fit failed."""
        if key in side:
            return side[key]
        fill = np.nan if self.job.raise_errors else self.error_score
        return np.full(self.job.folds.n_splits, fill, dtype=np.float64)

    def _number(self, score: Any, key: str, scores: Scores) -> Any:
        if not isinstance(score, Failure):
            return as_number(score, key)
        if self.job.raise_errors:
            raise ValueError(score.message)
        if not any(score is failure for failure in scores.fit_failures.values()):
            scores.score_failures.append(score)
        return self.error_score

    def _settle_ties(
        self,
        scores: list[Scores],
        results: list[HeldOutPredictions],
        plans: Sequence[Plan],
    ) -> None:
        """Among equal scores, scikit-learn's own rounding picks the best."""
        for key in self.scorers.given if len(scores) > 1 else ():
            means = np.array(
                [
                    found.test[key].mean() if key in plan.from_predictions else np.nan
                    for found, plan in zip(scores, plans, strict=True)
                ]
            )
            best = np.fmax.reduce(means)
            tied = np.flatnonzero(np.isclose(means, best, rtol=1e-12, atol=1e-12))
            for index in tied.tolist() if len(tied) > 1 else ():
                scorer = self._scorer(key, plans[index])
                if not scorer.replay_settles_ties(results[index]):
                    continue
                _, exact = scorer.by_split(results[index], vectorise=False)
                for split, score in exact.items():
                    if not isinstance(score, Failure):
                        scores[index].test[key][split] = score

    def _report_failures(self, scores: list[Scores]) -> None:
        """Warn and raise in words that filters written for scikit-learn match."""
        for failure in (
            failure for found in scores for failure in found.score_failures
        ):
            warnings.warn(
                f"Scoring failed. The score of this split is {self.error_score}. "
                f"The cause:\n{failure.trace}",
                UserWarning,
                stacklevel=5,
            )
        causes = Counter(
            f.message for found in scores for f in found.fit_failures.values()
        )
        if not causes:
            return
        n_fits = len(scores) * self.job.folds.n_splits
        details = "".join(
            f"\n{count} fits failed with {message}"
            for message, count in causes.most_common(5)
        )
        advice = "\nFor a traceback, set error_score='raise'."
        if causes.total() == n_fits:
            raise ValueError(f"All the {n_fits} fits failed.{details}{advice}")
        warnings.warn(
            f"{causes.total()} fits failed out of a total of {n_fits}. Their scores "
            f"are set to {self.error_score}.{details}{advice}",
            FitFailedWarning,
            stacklevel=5,
        )


def score_keys(scorers: Scorers, scores: Sequence[Scores]) -> list[str]:
    """Return the keys of the results, which a callable may have chosen."""
    for found in scores:
        if found.returned_dicts:
            return [
                key for key in found.test if key != "score" or not found.score_failures
            ]
    return list(scorers.each)
