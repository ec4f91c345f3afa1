"""Folds in which no row is judged by a model that has seen its group or its copy."""

import warnings
from typing import NamedTuple

import numpy as np

from ..._data import BoolArray, FloatArray, IntArray
from ..._splitters import StratifiedGroupKFold, StratifiedKFold
from .features import Features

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


def find_originals(features: Features, y: IntArray) -> IntArray:
    """Give each row the position of the row that it is a copy of, or its own.

    With a few discrete columns, rows are identical by chance and teach each other
    fairly. Copies, as from oversampling or a join, would make any label look certain.
    """
    rows = np.arange(len(y))
    columns = _identifying_columns(features)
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


def _identifying_columns(features: Features) -> np.ndarray:
    """Return the columns by which rows are compared: all but serial numbers."""
    columns = np.column_stack([features.numbers, features.levels])
    ordered = np.sort(columns, axis=0)
    is_serial = (ordered[1:] > ordered[:-1]).all(axis=0)
    is_serial &= (columns == columns.round()).all(axis=0)
    # This code stands for all of the sparse columns.
    is_serial[features.numbers.shape[1]] = False
    columns = columns[:, ~is_serial]
    # Equal values must have equal bytes: one NaN, and no negative zero.
    return np.ascontiguousarray(np.where(np.isnan(columns), np.nan, columns + 0.0))


def _expected_twins(distinct: np.ndarray, sizes: IntArray) -> np.ndarray:
    """Count the rows that would match each distinct one, were columns independent."""
    n_rows = sizes.sum()
    expected = np.full(len(distinct), float(n_rows))
    for column in distinct.T:
        values, codes = np.unique(column, return_inverse=True)
        sharing = np.bincount(codes, weights=sizes)
        is_rare = _is_one_of_a_kind(values, sharing)
        expected *= (sharing[codes] - sizes * is_rare[codes]) / n_rows
    return expected


def _is_one_of_a_kind(values: FloatArray, counts: np.ndarray) -> BoolArray:
    """Mark the values so rare that a row is no evidence for its own."""
    is_whole = (values == values.round())[np.isfinite(values)].all()
    if len(values) <= max(20, counts.sum() / (5 if is_whole else 20)):
        return np.zeros(len(values), dtype=bool)
    # A floor, a cap or a filled-in value is common in any column.
    return np.isfinite(values) & (counts <= 3 * np.sort(counts)[-4])
