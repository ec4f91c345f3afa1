"""Scores from held-out predictions.

All splits are scored at once. Where scikit-learn might warn, fail or round otherwise,
its own scorer gets that split's predictions, so it does whatever it would have done.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from .._data import BoolArray, FloatArray, IntArray, check_weights
from .._data.target import Target
from .._engine import (
    CrossValidation,
    Failure,
    HeldOutPredictions,
    SplitResult,
    attempt,
    take_params,
)
from .._metrics import LABELS, Replay, Scorer


@dataclass(frozen=True)
class PredictionScorer:
    """Applies one scorer to any candidate's predictions, on any splits of the data.

    Attributes
    ----------
    classifier : bool
        Whether the predictions come from a classifier.
    params : mapping
        The scorer's keywords, for all rows.
    """

    cv: CrossValidation
    scorer: Scorer
    classifier: bool
    params: Mapping[str, Any]

    def by_split(
        self, held_out: HeldOutPredictions
    ) -> tuple[FloatArray, dict[int, Any]]:
        """Return the scores, and by split the scores or failures that overrule them."""
        splits = held_out.splits
        scores = np.full(splits.n_splits, self._at_once(held_out))
        if self._classes is not None and not splits.has_one_row_tests:
            for split, outcome in held_out.outcomes.items():
                if np.size(outcome.classes) != len(self._classes):
                    scores[split] = np.nan
        return scores, self._replay_splits(held_out, ~np.isfinite(scores))

    def last_digits(self, held_out: HeldOutPredictions) -> dict[int, Any]:
        """Return scikit-learn's own scores by split, if they are nearer a refit's."""
        if self.scorer.row_scores or held_out.splits.has_one_row_tests:
            return {}
        # A shortcut's real values are rounded otherwise, but their order is a refit's.
        differ = self.scorer.is_ranking or not (
            self._counts_labels or held_out.shortcut
        )
        return self._replay_splits(held_out, np.full(held_out.splits.n_splits, differ))

    def pooled(self, held_out: HeldOutPredictions) -> Any:
        """Return the score of all the test rows together, or a failure."""
        if held_out.failure:
            return held_out.failure
        if np.isfinite(score := np.squeeze(self._at_once(held_out, pooled=True))):
            return score
        classes = self._classes
        for method in self.scorer.methods:
            if (stack := held_out.stack((method,), classes)) is not None:
                if method == "predict" and classes is not None:
                    stack = classes[stack]
                outcome = SplitResult({method: stack}, classes)
                return self._replay(outcome, held_out.splits.test_rows)
        return Failure.of(ValueError("The folds' predictions cannot be pooled."))

    @cached_property
    def target(self) -> Target | None:
        """``y`` as scikit-learn's scorers see it; None unless it is a plain column."""
        cv = self.cv
        if not self.classifier:
            return None if cv.target is None else Target("regression", cv.y, cv.target)
        return Target.of_labels(cv.y, cv.labels) if cv.has_labels else None

    @property
    def _classes(self) -> np.ndarray | None:
        return self.target.classes if self.target else None

    @property
    def _counts_labels(self) -> bool:
        return self.classifier and self.scorer.methods == LABELS

    @cached_property
    def weights(self) -> FloatArray | Failure | None:
        """The rows' weights; a failure leaves it to scikit-learn to judge them."""
        weights = self.params.get("sample_weight")
        return attempt(False, check_weights, weights, self.cv.splits.n_rows)

    def _at_once(self, held_out: HeldOutPredictions, *, pooled: bool = False) -> Any:
        """Return ``Scorer.score_splits``, or NaN if the arrays are not plain."""
        if self.target is None or isinstance(self.weights, Failure):
            return np.nan
        splits = held_out.splits
        stack = held_out.stack(self.scorer.methods, self._classes)
        if stack is None or not self._is_plain(stack, splits.has_one_row_tests):
            return np.nan
        arrays = stack, self.target, splits, self.weights
        scores = attempt(False, self.scorer.score_splits, *arrays, pooled=pooled)
        return np.nan if isinstance(scores, Failure) else scores

    def _is_plain(self, stack: np.ndarray, has_one_row_tests: bool) -> bool:
        # scikit-learn sums in the predictions' own precision.
        is_exact = stack.dtype == np.float64 or (self.classifier and has_one_row_tests)
        return self._counts_labels or (
            is_exact
            and stack.dtype.kind in "fiu"
            and (self.classifier or stack.ndim == 1)
            and bool(np.isfinite(stack.sum()))
        )

    def _replay_splits(
        self, held_out: HeldOutPredictions, is_chosen: BoolArray
    ) -> dict[int, Any]:
        return {
            split: self._replay(held_out.outcome(split), held_out.splits.test(split))
            for split in np.flatnonzero(is_chosen).tolist()
        }

    def _replay(self, outcome: SplitResult, rows: IntArray) -> Any:
        failures = map(outcome.response_failures.get, self.scorer.methods)
        if failure := outcome.fit_failure or next(filter(None, failures), None):
            return failure
        cv = self.cv
        model = Replay(outcome.responses, outcome.classes if self.classifier else None)
        params = take_params(self.params, rows, cv.splits.n_rows)
        return attempt(
            cv.raise_errors, self.scorer.score_responses, model, cv.y, rows, **params
        )
