"""One model's held-out predictions as plain arrays: all that a report rests on."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from ..._data import FloatArray, IntArray
from ..._data.limits import check_classes
from ..._data.target import Target
from ..._inference import Design

if TYPE_CHECKING:
    import pandas as pd

COUNT_YOURSELF = "Count the pairs in predictions instead"
NOT_FROM_SHORTCUT = "the model's shortcut gave only its labels"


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
        The true and the predicted target. ``y_pred`` is NaN if only scores were given.
    y_score : ndarray of float
        The probabilities, else the decision values: of the positive class, or a column
        for each of more classes. NaN if there are none.
    """

    row: IntArray
    split: IntArray
    y_true: np.ndarray
    y_pred: np.ndarray
    y_score: FloatArray

    def to_frame(self) -> "pd.DataFrame":
        """Return a pandas data frame, in which each column of an array has its own.

        Such columns are numbered, as ``y_score_0`` is, in the order of the classes.
        """
        import pandas as pd

        columns = {}
        for name, values in self._asdict().items():
            if values.ndim == 1:
                columns[name] = values
            else:
                columns |= {f"{name}_{i}": each for i, each in enumerate(values.T)}
        return pd.DataFrame(columns)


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
    split_numbers : ndarray of shape (n_splits,) or None
        In a subgroup, the number that each split has in the whole report.
    """

    design: Design
    target: Target
    weights: FloatArray | None
    responses: Mapping[str, np.ndarray]
    fold_scores: Mapping[str, FloatArray] = field(default_factory=dict)
    faults: Mapping[str, str] = field(default_factory=dict)
    split_numbers: IntArray | None = None

    def take(self, predictions: IntArray) -> "ModelOutputs":
        """Keep the predictions at these ascending positions."""
        design = self.design.take(predictions)
        return replace(
            self,
            design=design,
            responses={k: each[predictions] for k, each in self.responses.items()},
            fold_scores={},
            split_numbers=self.splits[predictions[design.bounds[:-1]]],
        )

    def has_weight(self, predictions: IntArray) -> bool:
        weights = self.design.weights
        return weights is None or bool(weights[predictions].any())

    def positive_probabilities(self, caller: str) -> FloatArray:
        """Return the positive class's probabilities, or raise in the caller's name."""
        if self.target.kind != "binary":
            raise ValueError(
                f"{caller} needs two classes; got a {self.target.kind} target."
            )
        try:
            return self.response(("predict_proba",))[:, self.target.positive]
        except Unavailable as reason:
            remedy = "CalibratedClassifierCV turns a model's scores into probabilities"
            if str(reason) == NOT_FROM_SHORTCUT:
                remedy = 'Add "neg_log_loss" to scoring, or pass engine="refit"'
            raise ValueError(
                f"{caller} needs probabilities, but {reason}. {remedy}."
            ) from None

    @property
    def splits(self) -> IntArray:
        splits = self.design.splits
        return splits if self.split_numbers is None else self.split_numbers[splits]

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
        classes, labels = self.target.classes, self.responses.get("predict")
        sides = [
            side if side is None or classes is None else classes[side]
            for side in (self.truth, labels)
        ]
        arrays = [
            np.full(len(self.design.rows), np.nan) if each is None else each
            for each in (self.design.rows, self.splits, *sides, self.scores)
        ]
        return Predictions(*(np.broadcast_to(each, each.shape) for each in arrays))

    def confusion_matrix(self) -> np.ndarray | None:
        if not (size := self.target.n_classes) or "predict" not in self.responses:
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
