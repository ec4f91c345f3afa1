"""Folds in which no row is judged by a model that has seen its group or its copy."""

import warnings
from typing import NamedTuple

import numpy as np

from ..._inputs import IntArray
from ..._splitters import StratifiedGroupKFold, StratifiedKFold
from .table import Table

_N_FOLDS = 5
# Identical rows are too alike for chance if fewer than this many were expected.
_CHANCE = 0.01
# Copies share their label. If more sets of identical rows than this do not, the
# columns are merely dependent.
_MOST_MIXED_SHARE = 0.05


class Split(NamedTuple):
    train: IntArray  # in random order
    test: IntArray


def make_splits(
    y: IntArray, units: IntArray, originals: IntArray, rng: np.random.RandomState
) -> list[Split]:
    """Split by unit, and keep every copy of a test row out of training."""
    n_units = len(np.unique(units))
    n_folds = max(2, min(_N_FOLDS, n_units, np.bincount(y).max()))
    is_grouped = n_units < len(y)
    kind = StratifiedGroupKFold if is_grouped else StratifiedKFold
    splitter = kind(n_folds, shuffle=True, random_state=rng)
    with warnings.catch_warnings():
        # A class too rare for every fold is no fault here: its rows count as errors.
        warnings.simplefilter("ignore", UserWarning)
        pairs = list(splitter.split(y, y, units if is_grouped else None))
    return [
        Split(rng.permutation(train[~np.isin(originals[train], originals[test])]), test)
        for train, test in pairs
    ]


def find_originals(table: Table, y: IntArray) -> IntArray:
    """Give each row the position of the row that it is a copy of, or its own.

    With a few discrete columns, rows are identical by chance and teach each other
    fairly. Copies, as from oversampling or a join, would make any label look certain.
    """
    rows = np.arange(len(y))
    columns = _identifying_columns(table)
    records = columns.view(f"V{columns.itemsize * columns.shape[1]}").ravel()
    _, first, sets, sizes = np.unique(
        records, return_index=True, return_inverse=True, return_counts=True
    )
    if len(first) == len(y):
        return rows
    is_suspect = (sizes > 1) & (_expected_twins(columns[first], sizes) < _CHANCE)
    is_mixed = np.bincount(sets, weights=y != y[first][sets]) > 0
    if (is_suspect & is_mixed).sum() > _MOST_MIXED_SHARE * is_suspect.sum():
        return rows
    return np.where(is_suspect[sets], first[sets], rows)


def _identifying_columns(table: Table) -> np.ndarray:
    columns = np.column_stack([table.numbers, table.levels])
    # Equal values must have equal bytes: one NaN, and no negative zero.
    return np.ascontiguousarray(np.where(np.isnan(columns), np.nan, columns + 0.0))


def _expected_twins(distinct: np.ndarray, sizes: IntArray) -> np.ndarray:
    """Count the rows that would match each distinct one, were columns independent."""
    n_rows = sizes.sum()
    expected = np.full(len(distinct), float(n_rows))
    for column in distinct.T:
        values, codes = np.unique(column, return_inverse=True)
        sharing = np.bincount(codes, weights=sizes)[codes]
        # Where values are mostly one of a kind, a row is no evidence for its own.
        is_fine = len(values) > max(20, n_rows / 20)
        expected *= (sharing - sizes * is_fine) / n_rows
    return expected
