"""Counting and taking the rows of any container."""

from contextlib import suppress
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.utils import _safe_indexing

from .arrays import BoolArray, IntArray
from .messages import brief


def library_of(data: Any) -> str:
    """Return "pandas" or "polars" for their containers, without importing either."""
    if not isinstance(data, np.ndarray):
        for kind in type(data).__mro__:
            if (library := kind.__module__.partition(".")[0]) in ("pandas", "polars"):
                return library
    return ""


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


def is_per_row(value: Any, n_rows: int) -> bool:
    """Tell whether a keyword's value has an entry for each row."""
    try:
        return count_rows(value) == n_rows
    except TypeError:
        return False


def take_rows(data: Any, rows: IntArray) -> Any:
    """Copy the rows at these positions into the same kind of container."""
    if type(data) is np.ndarray:
        # take is the quicker, but first copies an array in any other layout.
        return data.take(rows, axis=0) if data.flags.c_contiguous else data[rows]
    if (library := library_of(data)) == "pandas":
        # Given every row in order, take shares the memory, which a step may write to.
        return data.take(rows).copy() if len(rows) == len(data) else data.take(rows)
    if library:
        return data[rows]
    return None if data is None else _safe_indexing(data, rows)


def as_column(values: Any, name: str) -> np.ndarray:
    """Return one value per row as a 1-d array, which may share the caller's memory."""
    count_rows(values, name)
    refuse_masked(values, name)
    column = as_array(values)
    if column.ndim == 2 and column.shape[1] == 1:
        return column[:, 0]
    if column.ndim != 1:
        raise ValueError(
            f"{name} must hold one value per row; got shape {column.shape}. "
            "Pass a single column."
        )
    return column


def refuse_masked(values: Any, name: str) -> None:
    """Raise if a masked array hides a value, which converting it would bring back."""
    if isinstance(values, np.ma.MaskedArray) and np.ma.is_masked(values):
        refuse_missing(np.asarray(values.mask.reshape(len(values), -1).any(1)), name)


def refuse_missing(is_missing: BoolArray, name: str) -> None:
    """Raise if any row is marked as missing."""
    if is_missing.any():
        raise ValueError(
            f"{name} must have no missing values; found {is_missing.sum():,}, the "
            f"first in row {is_missing.argmax()}. Drop those rows or fill them in."
        )


def as_array(values: Any) -> np.ndarray:
    """Return a dense array in which text and long integers from a list stay objects."""
    if library_of(values) == "polars":
        is_frame = hasattr(values, "dtypes")
        # NumPy has no integers this wide.
        if "Int128" in str(values.dtypes if is_frame else values.dtype):
            values = values.rows() if is_frame else values.to_list()
    if not isinstance(values, list | tuple):
        return values.toarray() if sparse.issparse(values) else np.asarray(values)
    if not (values and isinstance(values[0], str)):
        # Rows of unequal length raise, and NumPy spells a NaN among text as text.
        with suppress(ValueError):
            array = np.asarray(values)
            if array.dtype.kind != "U" and not _may_be_rounded(array):
                return array
    return np.asarray(values, dtype=object)


def _may_be_rounded(array: np.ndarray) -> bool:
    """Tell whether NumPy may have merged some 64-bit integers by making them floats."""
    return array.dtype == np.float64 and bool((abs(array) >= 2**53).any())
