"""Columns of predictions and scores become a model's checked outputs."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse

from .._data import (
    FloatArray,
    Ranks,
    as_array,
    brief,
    brief_list,
    check_length,
    encode_labels,
    encode_strata,
)
from .._data.rows import refuse_masked
from .._data.target import Target, has_columns, read_indicators, read_numbers

# Each probability may have been rounded to two decimals.
_ROUNDING = 0.005


@dataclass(frozen=True)
class Given:
    """One model's ``y_pred`` and ``y_score``, with the names that errors give them."""

    y_pred: Any
    y_score: Any
    pred_name: str
    score_name: str

    def arguments(self) -> dict[str, Any]:
        both = {self.pred_name: self.y_pred, self.score_name: self.y_score}
        return {name: column for name, column in both.items() if column is not None}

    def check(self, y_true: Any, n_rows: int) -> None:
        outputs = _column_names(y_true)
        for name, column in self.arguments().items():
            check_length(column, name, n_rows)
            refuse_masked(column, name)
            header = _column_names(column)
            if header != outputs and sorted(header) == sorted(outputs):
                raise ValueError(
                    f"{name} must have its columns in the order of y_true's, "
                    f"{brief_list(outputs)}; got {brief_list(header)}. Reorder them."
                )

    def responses(
        self, target: Target, classes: Any
    ) -> tuple[dict[str, np.ndarray], dict[str, str]]:
        """Return the ``responses`` and the ``faults`` of a ``ModelOutputs``."""
        responses: dict[str, np.ndarray] = {}
        reason = f"{self.score_name} was not given"
        if self.y_score is not None:
            scores = self._scores(target, classes)
            responses["decision_function"] = scores
            if target.kind == "binary":
                of_second = scores[:, 1] if scores.ndim == 2 else scores
                is_flipped = scores.ndim == 1 and not target.positive
                responses["decision_function"] = -scores if is_flipped else of_second
            reason = self._why_no_probabilities(scores, target)
            if not reason:
                responses["predict_proba"] = shares = _by_class(scores, target)
                is_multilabel = target.kind == "multilabel"
                labels = shares > 0.5 if is_multilabel else shares.argmax(axis=1)
                responses["predict"] = labels.astype(np.intp)
            elif scores.shape[1:] == (2,) and target.kind == "binary":
                responses["decision_function"] = scores[:, 1] - scores[:, 0]
        if self.y_pred is not None:
            responses["predict"] = self._predictions(target)
        faults = dict.fromkeys(("predict_proba", "decision_function"), reason)
        faults["predict"] = f"{self.pred_name} was not given, and {reason}"
        return responses, {k: why for k, why in faults.items() if k not in responses}

    def _predictions(self, target: Target) -> np.ndarray:
        name, given = self.pred_name, self.y_pred
        given = given.toarray() if sparse.issparse(given) else given
        if target.classes is None:
            read = read_numbers if target.kind == "regression" else read_indicators
            return self._shaped(read(given, name).truth, name, target.truth.shape[1:])
        codes, labels = encode_labels(given, name)
        position = {label: i for i, label in enumerate(target.classes.tolist())}
        if unknown := [label for label in labels.tolist() if label not in position]:
            raise ValueError(
                f"{name} must hold the labels of y_true, {brief_list(target.classes)}; "
                f"got {brief_list(unknown, 3)}. Pass probabilities as y_score."
            )
        return np.array([position[label] for label in labels.tolist()])[codes]

    def _scores(self, target: Target, classes: Any) -> FloatArray:
        """Return a column for the positive class, or one for each sorted class."""
        name, scores = self.score_name, as_array(self.y_score)
        try:
            scores = scores.astype("f4" if scores.dtype == np.float32 else "f8")
        except (TypeError, ValueError):
            raise ValueError(
                f"{name} must hold numbers, none missing; got {brief(scores)}. Pass "
                "labels as y_pred."
            ) from None
        is_missing = np.isnan(scores).reshape(len(scores), -1).any(axis=1)
        if is_missing.any():
            raise ValueError(
                f"{name} must have no missing values; found {is_missing.sum():,}, the "
                f"first in row {is_missing.argmax()}. Score those rows, or drop them."
            )
        if target.kind == "binary" and scores.size == len(scores):
            return scores.ravel()
        if target.classes is None:
            return self._shaped(scores, name, target.truth.shape[1:])
        labels = target.classes.tolist()
        scores = self._shaped(scores, name, (len(labels),))
        if classes is not None:
            return scores[:, [classes.index(label) for label in labels]]
        header = _column_names(self.y_score)
        if sorted(header) == sorted(map(str, labels)):
            return scores[:, [header.index(str(label)) for label in labels]]
        return scores

    def _why_no_probabilities(self, scores: FloatArray, target: Target) -> str:
        """Return a clause that says why the scores are none, or else nothing."""
        if (is_outside := (scores < 0) | (scores > 1)).any():
            return (
                f"{self.score_name} holds {scores[is_outside][0]:.9g}, which is not "
                "from 0 to 1"
            )
        if scores.ndim == 2 and target.classes is not None:
            sums = scores.sum(axis=1)
            if (
                abs(sums[row := abs(sums - 1).argmax()] - 1)
                > _ROUNDING * scores.shape[1]
            ):
                return f"row {row} of {self.score_name} sums to {sums[row]:.3g}, not 1"
        return ""

    @staticmethod
    def _shaped(values: np.ndarray, name: str, columns: tuple[int, ...]) -> np.ndarray:
        if values.shape[1:] != columns:
            raise ValueError(
                f"{name} must have shape {(len(values), *columns)}; got "
                f"{values.shape}. Give a column for each class or output, and pass "
                "classes= if y_true lacks some."
            )
        return values


def _column_names(table: Any) -> list[str]:
    """Return a frame's header as text, which is how a file spells numbers."""
    names = getattr(table, "column_names", getattr(table, "columns", ()))
    return list(map(str, names))


def _by_class(scores: FloatArray, target: Target) -> FloatArray:
    if scores.ndim == 2:
        return scores
    return np.column_stack([1 - scores, scores][:: 1 if target.positive else -1])


def are_classes(y_true: Any, models: Sequence[Given], n_rows: int) -> bool:
    """Tell a classification from a regression by the values alone."""
    if any(each.y_score is not None for each in models):
        return True
    predictions = [(each.pred_name, as_array(each.y_pred)) for each in models]
    if has_columns(y_true):
        tables = (as_array(y_true), *(table for _, table in predictions))
        return all(np.isin(table, (0, 1)).all() for table in tables)
    strata = encode_strata(y_true, "y_true", n_rows)
    if isinstance(strata, Ranks):
        return False
    values = strata.values  # type: ignore[union-attr]
    if values.dtype.kind not in "biuf":
        return True
    for name, column in predictions:
        if (
            len(values) != 2
            and column.dtype.kind == "f"
            and (column[:100] % 1 > 0).any()
        ):
            return False  # Sorting all of them would take as long as the report.
        predicted = encode_labels(column, name).values
        if predicted.dtype.kind == "f" and (predicted % 1).any():
            if len(values) == 2 and 0 <= predicted[0] <= predicted[-1] <= 1:
                raise ValueError(
                    f"{name} must hold labels, as y_true has two classes; got "
                    f"{brief_list(predicted, 3)}. Pass probabilities as y_score, or "
                    "name a metric of numbers in scoring."
                )
            return False
    return True
