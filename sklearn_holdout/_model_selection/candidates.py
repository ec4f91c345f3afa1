"""Candidates are run on the engine, and scored as scikit-learn would score them."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
from sklearn.base import clone, is_classifier

from .._data import FloatArray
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

    def round_like_scikit_learn(
        self, key: str, held_out: HeldOutPredictions, scores: FloatArray
    ) -> None:
        """Give the scores the last digits that break a tie in scikit-learn."""
        if key in self.from_predictions:
            for split, score in (
                self.from_predictions[key].last_digits(held_out).items()
            ):
                if not isinstance(score, Failure):
                    scores[split] = score


def are_tied(first: Any, second: Any) -> Any:
    """Tell where scores differ by no more than rounding."""
    return np.isclose(first, second, rtol=1e-12, atol=1e-12)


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
        methods = tuple(dict.fromkeys(scorer.methods for scorer in served.values()))
        # The train rows of many splits are too many to keep predictions for.
        predicts_train = (
            self.scores_train
            and not test_keys
            and self._count_values(methods, train=True) <= _BATCH_VALUES
        )
        calls_on_train = self.scores_train and not predicts_train
        train_keys = list(self.prepared) if calls_on_train else []
        inspect = FittedScorer(
            self.arguments, self.scorers, self._params, test_keys, train_keys
        )
        candidate = Candidate(
            binding.estimator,
            methods,
            binding.fit_params,
            inspect if test_keys or train_keys else None,
            predict_train=predicts_train,
            inspects_input=bool(train_keys),
            keep_estimator=self.keeps_estimators,
        )
        classifier = bool(served) and is_classifier(last_step(estimator))
        return ScoringPlan(
            candidate, {k: self.reader(k, s, classifier) for k, s in served.items()}
        )

    def run(
        self,
        plans: Sequence[ScoringPlan],
        advance: Callable[[int], object] | None = None,
    ) -> list[CandidateScores]:
        """Fit and score every candidate on every split."""
        first = plans[0].candidate
        n_values = self._count_values(first.methods, train=first.predict_train)
        size = max(1, _BATCH_VALUES // max(1, n_values))
        scores: list[CandidateScores] = []
        for start in range(0, len(plans), size):
            batch = plans[start : start + size]
            candidates = [plan.candidate for plan in batch]
            scores += self.score_all(
                batch, predict_held_out(self.cv, candidates, advance)
            )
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
            # Below the best, only a tie that our own rounding breaks is worth the work.
            low, high = np.sort(means)[:-1], np.sort(means)[1:]
            levels = np.append(low[are_tied(low, high) & (low != high)], best)
            tied = np.compress(are_tied(means[:, None], levels).any(axis=1), served)
            for i in tied if len(tied) > 1 else ():
                plans[i].round_like_scikit_learn(key, results[i], scores[i].test[key])
        return scores

    def score(self, plan: ScoringPlan, held_out: HeldOutPredictions) -> CandidateScores:
        """Score one candidate on the splits of ``held_out``."""
        scores = CandidateScores(held_out, self.scorers.error_score)
        for key, reader in plan.from_predictions.items():
            if self.needs_pooling(reader.scorer):
                scores.test[key][:] = np.nan
                scores.pooled[key] = scores.as_number(reader.pooled(held_out), key)
            else:
                scores.test[key] = scores.merge(key, *reader.by_split(held_out))
            if held_out.train:
                scores.train[key] = scores.merge(key, *reader.by_split(held_out.train))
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

    def _count_values(self, methods: Sequence[tuple[str, ...]], *, train: bool) -> int:
        """Count the numbers in one candidate's predictions."""
        splits = self.cv.splits
        n_rows = len(splits.test_rows) + (int(splits.train_sizes.sum()) if train else 0)
        has_columns = {*methods} - {LABELS} and self.cv.has_labels
        return n_rows * len(self.cv.labels.values) if has_columns else n_rows

    def reader(self, key: str, scorer: Scorer, classifier: bool) -> PredictionScorer:
        """Share one among the candidates, so that it encodes the target only once."""
        reader = PredictionScorer(self.cv, scorer, classifier, self._params[key])
        return self._cache.setdefault((key, scorer.name, classifier), reader)
