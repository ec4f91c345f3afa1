"""Scores that need the fitted estimator, taken in the worker that fitted it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from .._data import IntArray, take_rows
from .._engine import Failure, attempt, take_inputs, take_params
from .arguments import Arguments
from .scorers import Scorers


@dataclass(frozen=True)
class FittedScorer:
    """Calls the scorers on each split's fitted estimator.

    Attributes
    ----------
    params : mapping
        By key, that scorer's keywords for all rows.
    test_keys, train_keys : sequence of str
        The scorers to call on each side.
    """

    arguments: Arguments
    scorers: Scorers
    params: Mapping[str, Mapping[str, Any]]
    test_keys: Sequence[str]
    train_keys: Sequence[str]

    def __call__(
        self, estimator: Any, train: IntArray, test: IntArray, fitted_on: Any = None
    ) -> list[dict[str, Any]]:
        """Return the test and the train scores: numbers, dicts or failures, by key."""
        sides = ((self.test_keys, test, None), (self.train_keys, train, fitted_on))
        found: list[dict[str, Any]] = [{}, {}]
        for side, (keys, rows, given) in enumerate(sides):
            if keys:
                X = take_inputs(estimator, self.arguments.X, rows, train)
                # As in scikit-learn, a model may know its train rows by their identity.
                is_intact = isinstance(given, np.ndarray) and np.array_equal(given, X)
                found[side] = self._score(
                    keys, estimator, given if is_intact else X, rows
                )
        return found

    def _score(
        self, keys: Sequence[str], estimator: Any, X: Any, rows: IntArray
    ) -> dict[str, Any]:
        y, scorers = self.arguments.y, self.scorers
        data = [X] if y is None else [X, take_rows(y, rows)]

        def call(scorer: Any, params: Mapping[str, Any]) -> Any:
            n_rows = self.arguments.splits.n_rows
            return scorer(estimator, *data, **take_params(params, rows, n_rows))

        if scorers.can_share_responses and len(keys) == len(scorers.each):
            scores = call(scorers.together, self.arguments.score_params)
            # Together, the scorers give a traceback in place of a score that failed.
            return {
                key: Failure(s.splitlines()[-1], s) if isinstance(s, str) else s
                for key, s in scores.items()
            }
        return {
            key: attempt(scorers.raises, call, scorers.each[key], self.params[key])
            for key in keys
        }
