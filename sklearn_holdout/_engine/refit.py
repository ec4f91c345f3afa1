"""Real fits of single steps on one split."""

from collections.abc import Iterator
from copy import deepcopy
from dataclasses import dataclass, replace
from functools import partial
from time import perf_counter
from typing import Any

import numpy as np
from scipy import sparse
from sklearn import clone

from .._data import IntArray, take_rows
from .cross_validation import CrossValidation
from .held_out import Failure, SplitResult
from .inputs import take_inputs, take_params
from .plan import Chain
from .responses import ask, attempt, record_inspection
from .steps import Step, join_steps
from .text_codes import with_text_codes


class CannotCopy(Exception):
    """A step's output, such as a generator, can be used only once."""


@dataclass(frozen=True)
class Fold:
    """One split's rows, after the steps that are fitted so far.

    Attributes
    ----------
    train, test : ndarray of shape (n_train,) and (n_test,)
        The positions of the rows.
    X : indexable of length n_train
        What the next step is fitted on.
    outputs : tuple
        What the fitted steps make of the test rows and, if they are to be predicted,
        of the train rows, which may differ from ``X``. Each may be a ``Failure``.
    fitted : tuple of estimators
        The steps so far.
    seconds : float
        Each candidate's share of the time that they took.
    """

    cv: CrossValidation
    train: IntArray
    test: IntArray
    X: Any
    outputs: tuple[Any, ...] = ()
    fitted: tuple[Any, ...] = ()
    seconds: float = 0.0

    @classmethod
    def of(cls, cv: CrossValidation, split: int, chain: Chain) -> "Fold":
        train, test = cv.splits.train(split), cv.splits.test(split)
        X = take_inputs(chain.steps[0].estimator, cv.X, train, train)
        return cls(cv, train, test, X)

    @property
    def depth(self) -> int:
        return len(self.fitted)

    def copy(self) -> "Fold":
        """Return rows of its own for a step that may work in place."""
        return replace(self, X=_copy(self.X))

    def copies(self, count: int) -> Iterator["Fold"]:
        """Yield folds for so many steps. Only the last gets the original."""
        for left in reversed(range(count)):
            yield self.copy() if left else self

    def quietly(self) -> "Fold":
        """Return a copy on which errors are recorded, whatever the user asked for."""
        return replace(self.copy(), cv=replace(self.cv, raise_errors=False))

    def rows(self, estimator: Any, side: int) -> Any:
        """Return a copy of a step's input to respond on: 0 for test, 1 for train."""
        if self.fitted:
            return _copy(self.outputs[side])
        rows = (self.test, self.train)[side]
        return take_inputs(estimator, self.cv.X, rows, self.train)

    def transform(self, step: Step, chains: list[Chain]) -> "Fold | Failure":
        """Fit a transformer that the chains share, and apply it to both sides."""
        if not (step.fit_params or any(c.candidate.needs_estimator for c in chains)):
            quick = attempt(False, with_text_codes, step.estimator, self.X)
            if not isinstance(quick, Failure | None):
                quiet = replace(self, cv=replace(self.cv, raise_errors=False))
                after = quiet._transform(Step(quick, {}), chains)
                # An error must name the user's values, so the real step repeats it.
                if isinstance(after, Fold) and all(map(_is_matrix, after.outputs)):
                    return replace(after, cv=self.cv)
        return self._transform(step, chains)

    def _transform(self, step: Step, chains: list[Chain]) -> "Fold | Failure":
        start, transformer = perf_counter(), clone(step.estimator)
        y, params = self._arguments(step)
        X = self._attempt(_fit_transform, transformer, self.X, y, params)
        if isinstance(X, Failure):
            return X
        asking = [c.candidate for c in chains if c.candidate.has_methods]
        n_sides = bool(asking) + any(each.predict_train for each in asking)
        outputs = tuple(
            rows
            if isinstance(rows, Failure)
            else self._attempt(transformer.transform, rows)
            for rows in map(partial(self.rows, transformer), range(n_sides))
        )
        seconds = self.seconds + (perf_counter() - start) / len(chains)
        fitted = (*self.fitted, transformer)
        return replace(self, X=X, outputs=outputs, fitted=fitted, seconds=seconds)

    def fit(self, chain: Chain) -> Any:
        """Return a chain's last step, fitted, or the ``Failure``."""
        estimator = clone(chain.steps[-1].estimator)
        y, params = self._arguments(chain.steps[-1])
        targets = () if y is None and not chain.is_split else (y,)
        fitted = self._attempt(estimator.fit, self.X, *targets, **params)
        return fitted if isinstance(fitted, Failure) else estimator

    def finish(self, chain: Chain) -> SplitResult:
        """Fit a chain's last step, and gather all that its candidate asks for."""
        start, candidate = perf_counter(), chain.candidate
        estimator = self.fit(chain)
        fit_time = self.seconds + perf_counter() - start
        if isinstance(estimator, Failure):
            return SplitResult(fit_failure=estimator, fit_time=fit_time)
        start = perf_counter()
        result = self._ask(chain, estimator, 0)
        if candidate.needs_estimator:
            steps = [*self.fitted, estimator]
            whole = join_steps(candidate, steps) if chain.is_split else estimator
            result.estimator = whole if candidate.keep_estimator else None
        if candidate.inspect:
            arguments = [whole, self.train, self.test]
            arguments += [None if self.fitted else self.X] * candidate.inspects_input
            record_inspection(result, self._attempt(candidate.inspect, *arguments))
        result.fit_time, result.response_time = fit_time, perf_counter() - start
        if candidate.predict_train:
            result.train = self._ask(chain, estimator, 1)
        return result

    def _ask(self, chain: Chain, estimator: Any, side: int) -> SplitResult:
        rows = partial(self.rows, estimator, side)
        return ask(chain.candidate, estimator, rows, self.cv.raise_errors)

    def _arguments(self, step: Step) -> tuple[Any, dict[str, Any]]:
        params = take_params(step.fit_params, self.train, self.cv.splits.n_rows)
        return take_rows(self.cv.y, self.train), params

    def _attempt(self, call: Any, /, *args: Any, **kwargs: Any) -> Any:
        return attempt(self.cv.raise_errors, call, *args, **kwargs)


def _fit_transform(transformer: Any, X: Any, y: Any, params: dict[str, Any]) -> Any:
    if hasattr(transformer, "fit_transform"):
        return transformer.fit_transform(X, y, **params)
    return transformer.fit(X, y, **params).transform(X)


def _is_matrix(rows: Any) -> bool:
    return isinstance(rows, np.ndarray) or sparse.issparse(rows)


def _copy(rows: Any) -> Any:
    try:
        return deepcopy(rows)
    except Exception as error:
        raise CannotCopy from error
