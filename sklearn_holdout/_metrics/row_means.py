"""Metrics that are a mean over rows, or the root of one."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from .._data import FloatArray
from .base import Metric, Outputs, ratio


@dataclass(frozen=True)
class RowMean(Metric):
    """The tally holds the sum of the rows' terms, then of their weights."""

    terms: Callable[[Outputs], np.ndarray]
    root: bool = False

    def tally(self, outputs: Outputs) -> FloatArray:
        return np.array([outputs.total(self.terms(outputs)), outputs.total()]).T

    def value(self, tally: FloatArray) -> FloatArray:
        mean = ratio(tally[..., 0], tally[..., 1], np.nan)
        return np.sqrt(np.maximum(mean, 0)) if self.root else mean


def _is_right(rows: Outputs) -> np.ndarray:
    return rows.output == rows.truth


def _is_wrong(rows: Outputs) -> np.ndarray:
    return rows.output != rows.truth


def _cost(rows: Outputs) -> np.ndarray:
    assert rows.costs is not None
    return rows.costs[rows.truth, rows.output]


def _of_true_class(rows: Outputs) -> np.ndarray:
    return rows.output[np.arange(len(rows.truth)), rows.truth]


def _log_loss(rows: Outputs) -> np.ndarray:
    tiny = np.finfo(rows.output.dtype).eps
    given = _of_true_class(rows)
    if rows.n_classes == 2:
        # scikit-learn's scorer keeps one column, which matters near 0 and 1.
        given = np.where(rows.truth == 1, rows.output[:, 1], 1 - rows.output[:, 1])
    return -np.log(np.clip(given, tiny, 1 - tiny))


def _brier(rows: Outputs) -> np.ndarray:
    if rows.n_classes == 2:
        return (rows.output[:, 1] - rows.truth) ** 2
    gaps = rows.output - (rows.truth[:, None] == np.arange(rows.n_classes))
    return np.einsum("ij,ij->i", gaps, gaps)


def _is_in_top_two(rows: Outputs) -> np.ndarray:
    if rows.n_classes == 2:
        return np.ones(len(rows.truth))
    top_two = np.argsort(rows.output, axis=1, kind="stable")[:, -2:]
    return (top_two == rows.truth[:, None]).any(axis=1)


def _absolute_error(rows: Outputs) -> np.ndarray:
    return np.abs(rows.output - rows.truth)


def _squared_error(rows: Outputs) -> np.ndarray:
    return np.square(rows.output - rows.truth)


def _relative_error(rows: Outputs) -> np.ndarray:
    return _absolute_error(rows) / np.maximum(np.abs(rows.truth), np.finfo(float).eps)


def _squared_log_error(rows: Outputs) -> np.ndarray:
    with np.errstate(divide="ignore", invalid="ignore"):
        return np.square(np.log1p(rows.output) - np.log1p(rows.truth))


FOR_CLASSIFIERS = (
    RowMean("accuracy", True, _is_right),
    RowMean("error_rate", False, _is_wrong),
    RowMean("cost", False, _cost),
    RowMean("log_loss", False, _log_loss),
    RowMean("brier_score", False, _brier),
    RowMean("top_k_accuracy", True, _is_in_top_two),
    # With one label a row, each of these is the accuracy.
    RowMean("precision_micro", True, _is_right),
    RowMean("recall_micro", True, _is_right),
    RowMean("f1_micro", True, _is_right),
)
FOR_REGRESSORS = (
    RowMean("mean_absolute_error", False, _absolute_error),
    RowMean("mean_squared_error", False, _squared_error),
    RowMean("root_mean_squared_error", False, _squared_error, root=True),
    RowMean("mean_absolute_percentage_error", False, _relative_error),
    RowMean("mean_squared_log_error", False, _squared_log_error),
    RowMean("root_mean_squared_log_error", False, _squared_log_error, root=True),
)
