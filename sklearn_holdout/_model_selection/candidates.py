"""Candidates are run on the engine, and scored as scikit-learn would score them."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from sklearn.base import clone, is_classifier

from .._engine import Candidate, Failure, HeldOutPredictions, predict_held_out
from .._meta_estimators import Binding, last_step
from .._metrics import LABELS, Scorer
from .arguments import Arguments
from .candidate_scores import CandidateScores
from .fitted_scores import FittedScorer
from .nested import bind_candidates
from .prediction_scores import PredictionScorer
from .scorers import Scorers, served_by_predictions

# Candidates are run in batches whose predictions hold about this many values.
_BATCH_VALUES = 2**25


class ScoringPlan(NamedTuple):
    """What the engine runs for one candidate, and by key what scores its predictions.

    The other keys are scored on each fitted estimator, by ``candidate.inspect``.
    """

    candidate: Candidate
    from_predictions: dict[str, PredictionScorer]


def with_params(estimator: Any, params: dict[str, Any]) -> Any:
    """Return a candidate that shares no object with the estimator or the parameters."""
    return clone(estimator).set_params(**clone(params, safe=False))


class CandidateScorer:
    """Scores any candidates on one call's splits.

    Attributes
    ----------
    cv : CrossValidation
        The data, the splits and how to run them, for the engine.
    prepared : dict of Scorer
        By key, the scorers after they have checked the data.
    """

    def __init__(
        self,
        arguments: Arguments,
        scorers: Scorers,
        engine: str,
        n_jobs: int | None = None,
        pre_dispatch: int | str = "2*n_jobs",
        *,
        scores_train: bool = False,
        keeps_estimators: bool = False,
    ) -> None:
        self.arguments, self.scorers = arguments, scorers
        self.scores_train, self.keeps_estimators = scores_train, keeps_estimators
        self.cv = arguments.for_engine(engine, scorers.raises, n_jobs, pre_dispatch)
        self.prepared = scorers.prepare(arguments.X, arguments.y)
        self._params = scorers.route(arguments.score_params)
        self._cache: dict[tuple[str, str | None, bool], PredictionScorer] = {}

    def served(self, estimator: Any) -> dict[str, Scorer]:
        """Return, by key, the scorers that are to read the estimator's predictions."""
        if self.cv.y is None:
            return {}
        served = served_by_predictions(
            estimator, self.scorers, self.prepared, self._params
        )
        # If one needs the fitted estimator, all use it, and so share its responses.
        is_mixed = len(served) < len(self.prepared)
        return {} if is_mixed and not self.cv.splits.has_one_row_tests else served

    def plan_all(self, estimators: Sequence[Any]) -> list[ScoringPlan]:
        bindings = bind_candidates(self.arguments, estimators)
        return list(map(self.plan, estimators, bindings))

    def plan(self, estimator: Any, binding: Binding) -> ScoringPlan:
        served = self.served(estimator)
        test_keys = [key for key in self.prepared if key not in served]
        train_keys = list(self.prepared) if self.scores_train else []
        inspect = FittedScorer(
            self.arguments, self.scorers, self._params, test_keys, train_keys
        )
        candidate = Candidate(
            binding.estimator,
            tuple(dict.fromkeys(scorer.methods for scorer in served.values())),
            binding.fit_params,
            inspect if test_keys or train_keys else None,
            keep_estimator=self.keeps_estimators,
        )
        classifier = bool(served) and is_classifier(last_step(estimator))
        return ScoringPlan(
            candidate, {k: self._reader(k, s, classifier) for k, s in served.items()}
        )

    def run(self, plans: Sequence[ScoringPlan]) -> list[CandidateScores]:
        """Fit and score every candidate on every split."""
        n_values = len(self.cv.splits.test_rows)
        if {*plans[0].candidate.methods} - {LABELS} and self.cv.has_labels:
            n_values *= len(self.cv.labels.values)
        size = max(1, _BATCH_VALUES // max(1, n_values))
        scores: list[CandidateScores] = []
        for start in range(0, len(plans), size):
            batch = plans[start : start + size]
            results = predict_held_out(self.cv, [plan.candidate for plan in batch])
            scores += self.score_all(batch, results)
        return scores

    def score_all(
        self, plans: Sequence[ScoringPlan], results: Sequence[HeldOutPredictions]
    ) -> list[CandidateScores]:
        """Score candidates; among equal scores, scikit-learn's rounding is to pick."""
        scores = list(map(self.score, plans, results))
        for key in self.prepared:
            served = [i for i, plan in enumerate(plans) if key in plan.from_predictions]
            means = np.array([scores[i].test[key].mean() for i in served])
            best = np.fmax.reduce(means, initial=-np.inf)
            tied = np.compress(np.isclose(means, best, 1e-12, 1e-12), served)
            for i in tied if len(tied) > 1 else ():
                exact = plans[i].from_predictions[key].last_digits(results[i])
                for split, score in exact.items():
                    if not isinstance(score, Failure):
                        scores[i].test[key][split] = score
        return scores

    def score(self, plan: ScoringPlan, held_out: HeldOutPredictions) -> CandidateScores:
        """Score one candidate on the splits of ``held_out``."""
        scores = CandidateScores(held_out, self.scorers.error_score)
        for key, reader in plan.from_predictions.items():
            if self.needs_pooling(reader.scorer):
                scores.test[key][:] = np.nan
                scores.pooled[key] = scores.as_number(reader.pooled(held_out), key)
                continue
            scores.test[key], others = reader.by_split(held_out)
            for split, score in others.items():
                scores.test[key][split] = scores.as_number(score, key)
        for split, outcome in sorted(held_out.outcomes.items()):
            if failure := outcome.response_failures.get("inspect"):
                raise RuntimeError(f"The scorers could not be called.\n{failure.trace}")
            sides = (scores.test, scores.train)
            for side, found in zip(sides, outcome.inspected or (), strict=False):
                is_dict = isinstance(found.get("score"), dict)
                if is_dict and not self.scorers.is_multimetric:
                    found, scores.returned_dicts = found["score"], True
                for key, score in found.items():
                    side[key][split] = scores.as_number(score, key)
        return scores

    def needs_pooling(self, scorer: Scorer) -> bool:
        """Tell whether a mean of this score over the splits would be meaningless."""
        return self.cv.splits.has_one_row_tests and not scorer.is_row_mean

    def _reader(self, key: str, scorer: Scorer, classifier: bool) -> PredictionScorer:
        """Share one among the candidates, so that it encodes the target only once."""
        reader = PredictionScorer(self.cv, scorer, classifier, self._params[key])
        return self._cache.setdefault((key, scorer.name, classifier), reader)
