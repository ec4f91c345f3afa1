"""Labels and groups of any type become integer codes."""

from typing import Any, NamedTuple

import numpy as np

from .arrays import BoolArray, IntArray
from .rows import as_column, check_length


class Labels(NamedTuple):
    """A column as ``values[codes]``, with ``values`` sorted and distinct."""

    codes: IntArray
    values: np.ndarray


def encode_labels(labels: Any, name: str, n_rows: int | None = None) -> Labels:
    """Encode a column that has no missing value."""
    column = as_column(labels, name)
    if n_rows is not None:
        check_length(column, name, n_rows)
    missing = _find_missing(column)
    if missing.any():
        raise ValueError(
            f"{name} must have no missing values; found {missing.sum():,}, the first "
            f"in row {missing.argmax()}. Drop those rows or fill them in."
        )
    values, codes = np.unique(column, return_inverse=True)
    return Labels(codes, values)


def _find_missing(column: np.ndarray) -> BoolArray:
    if column.dtype != object:
        return column != column
    return np.array([_is_missing(value) for value in column], dtype=bool)


def _is_missing(value: Any) -> bool:
    # pandas' NA compares as NA, which is neither true nor false.
    equal = value == value
    return value is None or not (equal is True or equal is np.True_)
