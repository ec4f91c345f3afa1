"""Asking a fitted estimator for its responses."""

from collections.abc import Callable
from concurrent.futures import BrokenExecutor
from copy import deepcopy
from functools import partial
from typing import Any

import numpy as np

from .._data import take_rows
from .._shortcuts.base import is_exactly
from .cross_validation import Candidate, CrossValidation
from .held_out import Failure, HeldOutPredictions, SplitResult
from .steps import split_steps

RESPONSE_METHODS = ("predict", "predict_proba", "decision_function")
# These predict the likeliest class, and take as long for it as for the probabilities.
_VOTERS = (
    ("sklearn.ensemble", "ExtraTreesClassifier"),
    ("sklearn.ensemble", "RandomForestClassifier"),
    ("sklearn.neighbors", "KNeighborsClassifier"),
)


def attempt(raise_errors: bool, call: Any, /, *args: Any, **kwargs: Any) -> Any:
    """Return what the call does, or its error as a ``Failure``."""
    try:
        return call(*args, **kwargs)
    except Exception as error:
        # A worker that a model's own n_jobs lost says nothing about the model.
        if raise_errors or isinstance(error, BrokenExecutor):
            raise
        return Failure.of(error)


def choose_methods(candidate: Candidate, estimator: Any) -> list[str]:
    """Pick the first method that the estimator has from each list of alternatives."""
    chosen = (
        next((name for name in options if hasattr(estimator, name)), options[-1])
        for options in candidate.methods
    )
    return list(dict.fromkeys(chosen))


def all_methods(candidate: Candidate, estimator: Any) -> list[str]:
    """List the methods that are needed or wanted, with the probabilities first."""
    methods = choose_methods(candidate, estimator)
    if candidate.wants_probabilities and hasattr(estimator, "predict_proba"):
        methods.append("predict_proba")
    return sorted(dict.fromkeys(methods), key=lambda name: name != "predict_proba")


def ask(
    candidate: Candidate, estimator: Any, rows: Callable[[], Any], raise_errors: bool
) -> SplitResult:
    """Call a candidate's methods on its fitted estimator.

    ``rows()`` gives the input anew for each, since a method may work in place. It
    gives a ``Failure`` if an earlier step could not transform the rows.
    """
    result = SplitResult(classes=getattr(estimator, "classes_", None))
    needed = choose_methods(candidate, estimator)
    for method in all_methods(candidate, estimator):
        response = _likeliest(estimator, result) if method == "predict" else None
        if response is None and not isinstance(response := rows(), Failure):
            must_raise = raise_errors and method in needed
            response = attempt(must_raise, _call, estimator, method, response)
        if not isinstance(response, Failure):
            result.responses[method] = response
        elif method in needed:
            result.response_failures[method] = response
    return result


def record_inspection(result: SplitResult, found: Any) -> None:
    """Store what a candidate's ``inspect`` returned, or its failure."""
    if isinstance(found, Failure):
        result.response_failures["inspect"] = found
    else:
        result.inspected = found


def predict_prefit(cv: CrossValidation, candidate: Candidate) -> HeldOutPredictions:
    """Return the responses of an estimator that is fitted already, on each split."""
    estimator, splits = candidate.estimator, cv.splits
    held_out = HeldOutPredictions(splits, "prefit: scored as it is")
    for split in range(splits.n_splits):
        test = splits.test(split)
        rows = partial(take_rows, cv.X, test)
        result = held_out.outcomes[split] = _ask_once(candidate, rows, cv)
        result.estimator = estimator if candidate.keep_estimator else None
        if candidate.inspect:
            arguments = estimator, splits.train(split), test
            found = attempt(cv.raise_errors, candidate.inspect, *arguments)
            record_inspection(result, found)
    return held_out


def _ask_once(
    candidate: Candidate, rows: Callable[[], Any], cv: CrossValidation
) -> SplitResult:
    """Ask a fitted pipeline for all its responses, with one pass through its steps."""
    estimator = candidate.estimator
    *steps, last = (step.estimator for step in split_steps(candidate))
    if cv.save_work and steps and len(all_methods(candidate, estimator)) > 1:
        X = attempt(cv.raise_errors, _transform, steps, rows())
        if hasattr(X, "shape"):
            return ask(candidate, last, partial(deepcopy, X), cv.raise_errors)
    return ask(candidate, estimator, rows, cv.raise_errors)


def _transform(steps: list[Any], X: Any) -> Any:
    for step in steps:
        X = step.transform(X)
    return X


def _call(estimator: Any, method: str, X: Any) -> Any:
    return getattr(estimator, method)(X)


def _likeliest(estimator: Any, result: SplitResult) -> np.ndarray | None:
    """Return the labels if they follow from the probabilities at hand."""
    shares = result.responses.get("predict_proba")
    if not isinstance(shares, np.ndarray) or not any(
        is_exactly(estimator, *voter) for voter in _VOTERS
    ):
        return None
    if getattr(estimator, "weights", "uniform") != "uniform":
        # ``predict`` sums weighted votes in another order, which decides a near tie.
        is_top = shares > shares.max(axis=1, keepdims=True) - 1e-9
        if np.count_nonzero(is_top) != len(shares):
            return None
    return estimator.classes_[shares.argmax(axis=1)]
