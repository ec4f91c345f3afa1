"""A model's held-out predictions, and the figures that are derived on request."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from ..._data import FloatArray, IntArray
from ..._data.limits import check_classes, why_too_many_scores
from ..._data.target import Target
from ..._inference import Design, Estimate
from ..._metrics import Outputs, find_metric
from ..._metrics.influence import measure
from ..._render import Page, Table, shorten
from .result import Result
from .wording import percent

_PER_CLASS = ("precision", "recall", "f1")
_COUNT_YOURSELF = "Count the pairs in predictions instead"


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


@dataclass(frozen=True, repr=False, eq=False)
class ClassReport(Result, Mapping[Any, Mapping[str, Any]]):
    """Maps each class to its precision, recall and F1, and its rows."""

    _figures: Mapping[Any, Mapping[str, Any]]
    _confidence: float

    def __getitem__(self, label: Any) -> Mapping[str, Any]:
        return self._figures[label]

    def __iter__(self) -> Iterator[Any]:
        return iter(self._figures)

    def __len__(self) -> int:
        return len(self._figures)

    def _page(self) -> Page:
        rows = [
            [
                shorten(str(label), 30),
                *(f"{figures[name]:.2f}" for name in _PER_CLASS),
                f"{figures['support']:,}",
            ]
            for label, figures in self.items()
        ]
        table = Table(["class", *_PER_CLASS, "rows"], rows, "llllr")
        title = f"Each class against the rest, {percent(self._confidence)} intervals"
        return Page(title, [table], [])

    def _records(self) -> list[dict[str, Any]]:
        records = []
        for label, figures in self.items():
            record = {"class": label}
            for name in _PER_CLASS:
                estimate = figures[name]
                record[name] = estimate.value
                record |= {f"{name}_low": estimate.low, f"{name}_high": estimate.high}
            records.append(record | {"support": figures["support"]})
        return records

    def _contents(self) -> dict[str, Any]:
        return dict(self._figures)


@dataclass(frozen=True)
class Record:
    """``weights`` are by row, as given; ``labels`` and ``scores`` by prediction."""

    design: Design
    target: Target
    weights: FloatArray | None
    labels: np.ndarray
    scores: np.ndarray | None

    @property
    def truth(self) -> np.ndarray:
        return self.target.truth[self.design.rows]

    def predictions(self) -> Predictions:
        design, classes = self.design, self.target.classes
        arrays = [
            design.rows,
            np.repeat(np.arange(design.n_splits), np.diff(design.bounds)),
            self.truth if classes is None else classes[self.truth],
            self.labels if classes is None else classes[self.labels],
            np.full(len(design.rows), np.nan) if self.scores is None else self.scores,
        ]
        return Predictions(*(np.broadcast_to(each, each.shape) for each in arrays))

    def confusion_matrix(self) -> np.ndarray | None:
        if not (size := self.target.n_classes):
            return None
        check_classes(size, "A confusion matrix", _COUNT_YOURSELF)
        weights = None if self.weights is None else self.weights[self.design.rows]
        counts = np.bincount(self.truth * size + self.labels, weights, size * size)
        n_repeats = self.design.n_repeats
        return (counts / n_repeats if n_repeats > 1 else counts).reshape(size, size)

    def per_class(self, confidence: float) -> ClassReport:
        check_classes(self.target.n_classes, "per_class", _COUNT_YOURSELF)
        if reason := why_too_many_scores(len(self.labels), self.target.n_classes):
            raise ValueError(f"per_class cannot be computed: {reason}.")
        is_first = np.zeros(len(self.design.rows), dtype=bool)
        is_first[np.unique(self.design.rows, return_index=True)[1]] = True
        figures = {}
        for label, outputs in self._contests():
            figures[label] = {
                **{name: self._one(name, outputs, confidence) for name in _PER_CLASS},
                "support": int(outputs.truth[is_first].sum()),
            }
        return ClassReport(figures, confidence)

    def _one(self, name: str, outputs: Outputs, confidence: float) -> Estimate:
        metric = find_metric(name, classifier=True)
        assert metric is not None
        return measure(metric, outputs, self.design).estimate(confidence)

    def _contests(self) -> Iterator[tuple[Any, Outputs]]:
        """Yield each class's or label's own two-class problem."""
        truth, classes = self.truth, self.target.classes
        whole = Outputs.of(self.design, truth, self.labels, n_classes=2)
        for index, label in enumerate(self.class_names()):
            true, predicted = (
                (side[:, index] if classes is None else side == index).astype(np.intp)
                for side in (truth, self.labels)
            )
            yield label, replace(whole, truth=true, output=predicted)

    def class_names(self) -> list[Any]:
        """List the classes, or the positions of a multilabel target's columns."""
        classes = self.target.classes
        if classes is None:
            return list(range(self.target.truth.shape[1]))
        return classes.tolist()
