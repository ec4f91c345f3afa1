"""Row weights."""

from typing import Any

import numpy as np

from .arrays import FloatArray
from .messages import brief
from .rows import as_column, check_length


def check_weights(sample_weight: Any, n_rows: int) -> FloatArray | None:
    """Return finite, non-negative weights that are not all zero."""
    if sample_weight is None:
        return None
    column = as_column(sample_weight, "sample_weight")
    check_length(column, "sample_weight", n_rows)
    try:
        weights = column.astype(np.float64)
    except (TypeError, ValueError) as error:
        raise ValueError(
            f"sample_weight must hold a number for every row; got {brief(column)}."
        ) from error
    invalid = ~(np.isfinite(weights) & (weights >= 0))
    if invalid.any():
        row = invalid.argmax()
        raise ValueError(
            f"sample_weight must be finite and not negative; got {weights[row]} in "
            f"row {row}. Use 0 to leave a row out."
        )
    if not weights.any():
        raise ValueError("sample_weight is 0 in every row. Give some row a weight.")
    return weights
