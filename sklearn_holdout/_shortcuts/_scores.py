"""From a classifier's scores and their errors to its responses."""

from collections.abc import Callable
from typing import Any

import numpy as np
from scipy import special

from .._data import BoolArray, FloatArray, IntArray
from ._moments import splits_with
from ._ties import splits_with_ties
from .base import TOLERANCE, NotCovered, ShortcutResult, SplitData


# The models round probabilities near 0 and 1 in their own ways. The log loss and the
# ties of a ranking depend on that, so each way is followed.
def by_softmax(values: FloatArray) -> FloatArray:
    if len(values) > 2:
        return special.softmax(values, axis=0)
    second = special.expit(values[1] - values[0])
    return np.stack([1 - second, second])


def by_log_odds(values: FloatArray) -> FloatArray:
    return np.exp(special.log_softmax(values, axis=0))


def by_evidence(values: FloatArray) -> FloatArray:
    """For log joint likelihoods with all constants, since size sets the rounding."""
    top = values.max(axis=0)
    shares = values - top
    is_top = shares == 0
    n_top = np.count_nonzero(is_top, axis=0)
    np.exp(shares, out=shares)
    shares -= is_top
    evidence = np.log1p(shares.sum(axis=0) / n_top) + np.log(n_top) + top
    return np.exp(np.subtract(values, evidence, out=shares), out=shares)


class ClassScores:
    """Turns log posteriors, known up to a constant, into responses as they come."""

    def __init__(
        self,
        data: SplitData,
        probabilities: Callable[[FloatArray], FloatArray] = by_softmax,
        methods: frozenset[str] | None = None,
    ) -> None:
        self._probabilities = probabilities
        self._data = data
        self.methods = data.methods if methods is None else methods
        given = self.methods | ({"predict_proba"} & data.all_methods)
        n_tests, n_classes = len(data.splits.test_rows), data.n_classes
        shapes = {
            "predict": (n_tests,),
            "predict_proba": (n_tests, n_classes),
            "decision_function": (n_tests, n_classes) if n_classes > 2 else (n_tests,),
        }
        self._responses = {
            method: np.zeros(shapes[method], np.intp if method == "predict" else float)
            for method in given
        }
        self._is_sure = np.zeros(n_tests, dtype=bool)
        self._decision_errors = np.zeros(
            n_tests * ("decision_function" in self.methods)
        )

    def put(
        self, where: slice | IntArray, values: FloatArray, errors: FloatArray
    ) -> None:
        """Take the scores of some of ``splits.test_rows``, with classes on axis 0.

        ``errors`` bounds how far a refit's scores may lie from ``values``. NaN in
        either leaves a split undecided, as do rows that are never put.
        """
        errors = np.broadcast_to(errors, values.shape).reshape(len(values), -1)
        values = values.reshape(errors.shape)
        best = values.argmax(axis=0), np.arange(values.shape[1])
        slack = errors + errors[best]
        reach = values - values[best] + slack
        is_sure = np.isfinite(reach.sum(axis=0))
        reach[best] = -np.inf
        if "predict" in self.methods:
            self._responses["predict"][where] = best[0]
            is_sure &= reach.max(axis=0) < 0
        if "predict_proba" in self._responses:
            self._responses["predict_proba"][where] = self._probabilities(values).T
        if "predict_proba" in self.methods:
            is_sure &= (np.exp(reach) * np.minimum(slack, 1)).sum(axis=0) <= TOLERANCE
        if "decision_function" in self.methods:
            is_binary = len(values) == 2
            decisions = values[1] - values[0] if is_binary else values.T
            self._responses["decision_function"][where] = decisions
            self._decision_errors[where] = errors.max(axis=0) * (1 + is_binary)
        self._is_sure[where] = is_sure

    def unsure(self) -> BoolArray:
        """Tell for each tested row whether a refit might respond differently."""
        if "decision_function" not in self.methods:
            return ~self._is_sure
        errors = self._decision_errors / TOLERANCE
        sizes = np.abs(self._responses["decision_function"]).reshape(len(errors), -1)
        sizes = sizes.max(axis=1)
        scale = sizes.max(where=self._is_sure & (errors <= sizes), initial=0.0)
        return ~(self._is_sure & (errors <= scale))

    def result(self) -> ShortcutResult:
        undecided = splits_with(self.unsure(), self._data.splits)
        return ShortcutResult(
            self._responses, undecided | splits_with_ties(self._responses, self._data)
        )


def distance_errors(
    squared: FloatArray, shift: Any, relative: Any, data: SplitData
) -> FloatArray:
    """Bound the errors of squared distances from class means, in units of the spread.

    The means may be off by ``shift``, and the spread by the share ``relative``.
    """
    # What moves a mean also rounds the rows, and so their spread.
    relative = relative + shift * (shift + data.splits.n_rows**-0.5) + 8 * data.epsilon
    return shift * (2 * np.sqrt(squared) + shift) + relative * (squared + 4)


def fixed_priors(priors: Any, data: SplitData) -> FloatArray | None:
    """Return the priors that a model is given, unless it would mend or refuse them."""
    if priors is None:
        return None
    if all(isinstance(prior, float) and prior > 0 for prior in priors):
        priors = np.asarray(priors, dtype=float)
        if len(priors) == data.n_classes and abs(priors.sum() - 1) < 1e-14:
            return priors
    raise NotCovered("the priors are not a positive share for each class")


def train_priors(fixed: FloatArray | None, sizes: FloatArray) -> FloatArray:
    """Return the priors of train sets, given a row of class sizes for each."""
    if fixed is None:
        return sizes / sizes.sum(axis=1, keepdims=True)
    return np.broadcast_to(fixed, sizes.shape)
