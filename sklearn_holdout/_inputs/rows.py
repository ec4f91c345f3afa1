"""Counting and taking the rows of any container."""

from typing import Any

import numpy as np
from scipy import sparse
from sklearn.utils import _safe_indexing

from .arrays import IntArray
from .messages import brief


def count_rows(data: Any, name: str = "X") -> int:
    """Return the number of rows of an array, list, frame or sparse matrix."""
    if shape := getattr(data, "shape", None):
        return int(shape[0])
    try:
        if not isinstance(data, str | dict | set) and not hasattr(data, "fit"):
            return len(data if hasattr(data, "__len__") else np.asarray(data))
    except TypeError:
        pass
    raise TypeError(
        f"{name} must hold one entry per row; got {brief(data)}. "
        "Pass an array, a list or a data frame."
    )


def check_length(data: Any, name: str, n_rows: int) -> None:
    """Raise unless ``data`` has one entry for each of ``n_rows`` rows."""
    if (found := count_rows(data, name)) != n_rows:
        raise ValueError(
            f"{name} has {found:,} entries, but there are {n_rows:,} rows. "
            "Pass one entry per row."
        )


def take_rows(data: Any, rows: IntArray) -> Any:
    """Copy the rows at these positions into the same kind of container."""
    if type(data) is np.ndarray:
        return data[rows]
    return None if data is None else _safe_indexing(data, rows)


def as_column(values: Any, name: str) -> np.ndarray:
    """Return one value per row as a 1-d array, which may share the caller's memory."""
    count_rows(values, name)
    column = values.toarray() if sparse.issparse(values) else np.asarray(values)
    if isinstance(values, list | tuple) and column.dtype.kind == "U":
        # NumPy would spell a NaN or a number among text as text.
        column = np.asarray(values, dtype=object)
    if column.ndim == 2 and column.shape[1] == 1:
        return column[:, 0]
    if column.ndim != 1:
        raise ValueError(
            f"{name} must hold one value per row; got shape {column.shape}. "
            "Pass a single column."
        )
    return column
