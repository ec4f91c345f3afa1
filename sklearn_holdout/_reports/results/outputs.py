"""One model's held-out predictions as plain arrays: all that a report rests on."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from ..._data import FloatArray, IntArray
from ..._data.limits import check_classes
from ..._data.target import Target
from ..._inference import Design

COUNT_YOURSELF = "Count the pairs in predictions instead"


class Unavailable(ValueError):
    """A model cannot supply something. The message is a clause that says why."""


def lacks(methods: tuple[str, ...]) -> Unavailable:
    return Unavailable(f"the model has no {' or '.join(methods)}")


class Predictions(NamedTuple):
    """Read-only arrays with an entry for each held-out prediction.

    Attributes
    ----------
    row : ndarray of int
        The row's position in ``X``.
    split : ndarray of int
        The split that held it out.
    y_true, y_pred : ndarray
        The true and the predicted target.
    y_score : ndarray of float
        The probabilities if a metric needed them, else the decision values: of the
        positive class, or a column for each of more classes. NaN if there are none.
    """

    row: IntArray
    split: IntArray
    y_true: np.ndarray
    y_pred: np.ndarray
    y_score: FloatArray


@dataclass(frozen=True)
class ModelOutputs:
    """What a model answered on the held-out rows, beside the truth.

    Attributes
    ----------
    design : Design
        The row and the split of each of the ``n_predictions``.
    target : Target
        The truth, for all ``n_rows``.
    weights : ndarray of shape (n_rows,) or None
        The weights as they were given.
    responses : mapping of str to ndarray of shape (n_predictions, ...)
        By the model's method. Labels are positions in the classes, and probabilities
        have a column for each. Of two classes, decision values are for the second.
    fold_scores : mapping of str to ndarray of shape (n_splits,)
        The values of the scorers that had to be called on each fitted model.
    faults : mapping of str to str
        Why a method that the model has, or such a scorer, gave nothing usable.
    """

    design: Design
    target: Target
    weights: FloatArray | None
    responses: Mapping[str, np.ndarray]
    fold_scores: Mapping[str, FloatArray] = field(default_factory=dict)
    faults: Mapping[str, str] = field(default_factory=dict)

    @property
    def truth(self) -> np.ndarray:
        return self.target.truth[self.design.rows]

    @property
    def labels(self) -> np.ndarray:
        return self.response(("predict",))

    @property
    def scores(self) -> np.ndarray | None:
        """The probabilities, else the decision values; of two, the positive class's."""
        get, positive = self.responses.get, self.target.positive
        scores = get("predict_proba", get("decision_function"))
        if scores is None or self.target.kind != "binary":
            return scores
        if scores.ndim == 2:
            return scores[:, positive]
        return scores if positive else -scores

    def response(self, methods: tuple[str, ...]) -> np.ndarray:
        """Return the responses of the first of ``methods`` that gave any."""
        for method in methods:
            if method in self.responses:
                return self.responses[method]
        for method in methods:
            if method in self.faults:
                raise Unavailable(self.faults[method])
        raise lacks(methods)

    def predictions(self) -> Predictions:
        design, classes, scores = self.design, self.target.classes, self.scores
        arrays = [
            design.rows,
            design.splits,
            self.truth if classes is None else classes[self.truth],
            self.labels if classes is None else classes[self.labels],
            np.full(len(design.rows), np.nan) if scores is None else scores,
        ]
        return Predictions(*(np.broadcast_to(each, each.shape) for each in arrays))

    def confusion_matrix(self) -> np.ndarray | None:
        if not (size := self.target.n_classes):
            return None
        check_classes(size, "A confusion matrix", COUNT_YOURSELF)
        weights = None if self.weights is None else self.weights[self.design.rows]
        counts = np.bincount(self.truth * size + self.labels, weights, size * size)
        n_repeats = self.design.n_repeats
        return (counts / n_repeats if n_repeats > 1 else counts).reshape(size, size)

    def class_names(self) -> list[Any]:
        """List the classes, or the positions of a multilabel target's columns."""
        classes = self.target.classes
        if classes is None:
            return list(range(self.target.truth.shape[1]))
        return classes.tolist()
