"""One split's part of the users' data and fit parameters."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from sklearn.utils import get_tags, indexable

from .._data import IntArray, take_rows
from .._data.rows import is_per_row


def take_inputs(estimator: Any, X: Any, rows: IntArray, train: IntArray) -> Any:
    """Take rows of ``X``; of a precomputed kernel, the train columns of those rows."""
    shape: tuple[int, ...] = getattr(X, "shape", ())
    if not _is_pairwise(estimator):
        return take_rows(X, rows)
    if len(shape) != 2 or shape[0] != shape[1]:
        raise ValueError(
            f"X must be a square array or sparse matrix for a precomputed kernel; got "
            f"{type(X).__name__} of shape {shape}. Pass the kernel between all rows."
        )
    return X[np.ix_(rows, train)]


def take_params(
    params: Mapping[str, Any], rows: IntArray, n_rows: int
) -> dict[str, Any]:
    """Cut the parameters that have an entry per row."""
    return {
        name: take_rows(indexable(value)[0], rows)
        if is_per_row(value, n_rows)
        else value
        for name, value in params.items()
    }


def _is_pairwise(estimator: Any) -> bool:
    return (
        hasattr(estimator, "__sklearn_tags__")
        and get_tags(estimator).input_tags.pairwise
    )
