"""Scores that need the fitted estimator, taken in the worker that fitted it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from numbers import Number
from typing import Any, NamedTuple

import numpy as np

from .._data import IntArray, brief, count_rows, take_rows
from .._engine import Failure, take_inputs, take_params
from .request import Request
from .scorers import Scorers


class Inspected(NamedTuple):
    """Scores by key: each a number, a dict that a callable returned, or a failure."""

    test: dict[str, Any]
    train: dict[str, Any]
    estimator: Any


@dataclass(frozen=True)
class Inspector:
    """Scores ``test_keys`` on the test rows, and on request all keys on train."""

    request: Request
    scorers: Scorers
    params: Mapping[str, Mapping[str, Any]]
    test_keys: Sequence[str]
    scores_train: bool
    keeps_estimator: bool
    raise_errors: bool

    def __call__(self, estimator: Any, train: IntArray, test: IntArray) -> Inspected:
        train_keys = list(self.scorers.each) if self.scores_train else []
        return Inspected(
            self._score(self.test_keys, estimator, test, train),
            self._score(train_keys, estimator, train, train),
            estimator if self.keeps_estimator else None,
        )

    def _score(
        self, keys: Sequence[str], estimator: Any, rows: IntArray, train: IntArray
    ) -> dict[str, Any]:
        if not keys:
            return {}
        X, y = self.request.X, self.request.y
        data = [take_inputs(estimator, X, rows, train)]
        data += [] if y is None else [take_rows(y, rows)]

        def call(scorer: Any, params: Mapping[str, Any]) -> Any:
            return scorer(estimator, *data, **take_params(params, rows, count_rows(X)))

        if self.scorers.can_share_responses and len(keys) == len(self.scorers.each):
            scores = call(self.scorers.together, self.request.score_params)
            # Together, the scorers give a traceback in place of a score that failed.
            return {
                key: Failure(score.splitlines()[-1], score)
                if isinstance(score, str)
                else score
                for key, score in scores.items()
            }
        return {
            key: attempt(
                self.raise_errors, call, self.scorers.each[key], self.params[key]
            )
            for key in keys
        }


def attempt(raise_errors: bool, scorer: Any, /, *args: Any, **kwargs: Any) -> Any:
    """Return the score, or the failure that ``error_score`` is to stand for."""
    try:
        return scorer(*args, **kwargs)
    except Exception as error:
        if raise_errors:
            raise
        return Failure.of(error)


def as_number(score: Any, key: str) -> Any:
    if hasattr(score, "item") and np.size(score) == 1:
        score = score.item()
    if not isinstance(score, Number):
        raise ValueError(
            f"scoring must return a number, got {brief(score)} for {key!r}. "
            "Reduce it to one, such as its mean."
        )
    return score
