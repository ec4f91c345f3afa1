"""From a classifier's scores and their errors to its responses."""

from typing import Any

import numpy as np

from ..._inputs import BoolArray, FloatArray
from ..family import TOLERANCE, Answer, NotCovered, Task
from ._moments import row_blocks, splits_with


class Scores:
    """Log posteriors up to a constant: a row for each class, a column for each test.

    ``errors`` bounds how far a refit's scores may lie from ``values``. NaN in either
    leaves a split undecided.
    """

    def __init__(self, task: Task, methods: frozenset[str] | None = None) -> None:
        self._task = task
        self.methods = task.methods if methods is None else methods
        shape = task.n_classes, len(task.folds.test_rows)
        self.values, self.errors = np.empty(shape), np.empty(shape)

    def put(self, where: Any, values: FloatArray, errors: FloatArray) -> None:
        """Store one class's scores for a batch, given by split and tested row."""
        self.values[where], self.errors[where] = values.ravel(), errors.ravel()

    def answer(self, tolerance: float = TOLERANCE) -> Answer:
        n_classes, n_tests = self.values.shape
        responses: dict[str, np.ndarray] = {}
        is_sure = np.empty(n_tests, dtype=bool)
        if "predict" in self.methods:
            responses["predict"] = np.empty(n_tests, dtype=np.intp)
        if "predict_proba" in self.methods:
            responses["predict_proba"] = np.empty((n_tests, n_classes))
        for block in row_blocks(n_tests, n_classes):
            is_sure[block] = self._respond(block, responses, tolerance)
        if "decision_function" in self.methods:
            responses["decision_function"] = self._decisions(is_sure, tolerance)
        return Answer(responses, splits_with(~is_sure, self._task.folds), tolerance)

    def _respond(
        self, block: slice, responses: dict[str, np.ndarray], tolerance: float
    ) -> BoolArray:
        values, errors = self.values[:, block], self.errors[:, block]
        best = values.argmax(axis=0), np.arange(values.shape[1])
        gaps, slack = values - values[best], errors + errors[best]
        reach = gaps + slack
        is_sure = np.isfinite(reach.sum(axis=0))
        reach[best] = -np.inf
        if "predict" in responses:
            responses["predict"][block] = best[0]
            is_sure &= reach.max(axis=0) < 0
        if "predict_proba" in responses:
            odds = np.exp(gaps)
            responses["predict_proba"][block] = (odds / odds.sum(axis=0)).T
            is_sure &= (np.exp(reach) * np.minimum(slack, 1)).sum(axis=0) <= tolerance
        return is_sure

    def _decisions(self, is_sure: BoolArray, tolerance: float) -> FloatArray:
        """Return the decision values, and clear ``is_sure`` where they are inexact."""
        values, errors = self.values, self.errors.max(axis=0)
        if len(values) == 2:
            values, errors = values[1:] - values[:1], self.errors.sum(axis=0)
        sizes = np.abs(values).max(axis=0)
        scale = sizes.max(where=is_sure & (errors <= tolerance * sizes), initial=0.0)
        is_sure &= errors <= tolerance * scale
        return values[0] if len(values) == 1 else values.T


def distance_errors(
    squared: FloatArray, shift: Any, relative: Any, task: Task
) -> FloatArray:
    """Bound the errors of squared distances from class means, in units of the spread.

    The means may be off by ``shift``, and the spread by the share ``relative``.
    """
    # What moves a mean also rounds the rows, and so their spread.
    relative = relative + shift * (shift + task.folds.n_rows**-0.5) + 8 * task.epsilon
    return shift * (2 * np.sqrt(squared) + shift) + relative * (squared + 4)


def fixed_priors(priors: Any, task: Task) -> FloatArray | None:
    """Return the priors that a model is given, unless it would mend or refuse them."""
    if priors is None:
        return None
    if isinstance(priors, list | tuple | np.ndarray) and all(
        isinstance(prior, float) and prior > 0 for prior in np.asarray(priors, object)
    ):
        priors = np.asarray(priors, dtype=float)
        if len(priors) == task.n_classes and abs(priors.sum() - 1) < 1e-14:
            return priors
    raise NotCovered("the priors are not a positive share for each class")


def train_priors(fixed: FloatArray | None, sizes: FloatArray) -> FloatArray:
    """Return the priors of train sets, given a row of class sizes for each."""
    if fixed is None:
        return sizes / sizes.sum(axis=1, keepdims=True)
    return np.broadcast_to(fixed, sizes.shape)


def is_sequence_or_none(value: Any) -> bool:
    return (
        value is None
        or isinstance(value, list | tuple)
        or (isinstance(value, np.ndarray) and value.ndim == 1)
    )
