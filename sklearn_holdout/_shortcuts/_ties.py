"""Rows of different classes with all but equal scores.

In a refit, rounding decides whether they tie, and so moves the area under a curve.
"""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
from scipy import sparse

from .._data import BoolArray, FloatArray
from ._moments import SMALL_TABLE
from .base import TOLERANCE, NotCovered, SplitData

_CLOSE = 1e-11
# Above this, probabilities that differ by rounding are stored as one number.
_SATURATED = 1 - 1e-6
# In a longer fold, most columns have some close values by chance.
_SHORT_FOLD = 10_000


def splits_with_ties(responses: Mapping[str, np.ndarray], data: SplitData) -> BoolArray:
    """Tell which splits test such rows, given a classifier's responses."""
    splits = data.splits
    flagged = np.zeros(splits.n_splits, dtype=bool)
    ranked = responses.keys() & data.methods - {"predict"}
    for method in () if splits.has_one_row_tests else ranked:
        are_shares = method == "predict_proba"
        columns = responses[method].reshape(len(splits.test_rows), -1)
        for split in range(splits.n_splits):
            y, values = data.y[splits.test(split)], columns[splits.span(split)]
            flagged[split] |= any(
                _ties(values[:, k], y == k % data.n_classes, are_shares)
                for k in _suspect_columns(values, are_shares)
            )
    return flagged


def require_distinct_rows(X: Any, data: SplitData) -> None:
    """Give up before any work if the first split shows that ties will undo it."""
    if (
        data.splits.has_one_row_tests
        or data.methods == {"predict"}
        or X.size <= SMALL_TABLE
    ):
        return
    rows = data.splits.test(0)
    tested = X[rows] if sparse.issparse(X) else X[rows] - X[rows[0]]
    if _ties(tested @ np.sin(np.arange(1, X.shape[1] + 1)), data.y[rows] == 0, False):
        raise NotCovered("rounding decides how equal rows of two classes are ranked")


def _suspect_columns(values: FloatArray, are_shares: bool) -> Iterable[int]:
    """List the ranked columns, less those of short folds that have no close values."""
    if values.shape[1] <= 2:
        return [-1]  # Of two classes, only the second is ranked.
    if len(values) > _SHORT_FOLD:
        return range(values.shape[1])
    ordered = values.T.copy()
    ordered.sort()
    sizes = (
        ordered[:, 1:] if are_shares else np.abs(ordered[:, [0, -1]]).max(1)[:, None]
    )
    # This reach exceeds any in _ties.
    return np.flatnonzero((np.diff(ordered) <= 4 * _CLOSE * sizes).any(axis=1)).tolist()


def _ties(values: FloatArray, is_member: BoolArray, are_shares: bool) -> bool:
    members, others = np.sort(values[is_member]), np.sort(values[~is_member])
    n_pairs = len(members) * len(others)
    if not n_pairs:
        return False
    if are_shares:
        members = members[(members > 0) & (members < _SATURATED)]
        reach = members * (_CLOSE * (1 - members) + 1e-15)
    else:
        typical = np.abs(others[[len(others) // 4, 3 * len(others) // 4]]).sum()
        reach = _CLOSE * (np.abs(members) + typical)
    above = others.searchsorted(members + reach, side="right")
    n_close = (above - others.searchsorted(members - reach)).sum()
    return bool(n_close > TOLERANCE * n_pairs)
