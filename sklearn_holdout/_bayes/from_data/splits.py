"""Splits in which no model has seen a test row's group, its copy or a later time."""

import numpy as np

from ..._data import IntArray
from ..._splitters import default_splitter
from ..._splitters.codes import Split

_N_FOLDS = 5
_N_TIME_BLOCKS = 24


def make_splits(
    y: IntArray,
    units: IntArray,
    originals: IntArray,
    times: IntArray | None,
    rng: np.random.RandomState,
) -> list[Split]:
    """Return the splits, with the train rows of each in random order.

    Each array has a code for every row. Rows that share a unit stay on one side, and
    rows that share an original with a test row leave train.
    """
    n_units = len(np.unique(units))
    is_grouped = n_units < len(y)
    most = np.bincount(y).max() if times is None else times.max()
    splitter = default_splitter(
        max(2, min(_N_FOLDS, n_units, most)),
        stratify=True,
        grouped=is_grouped,
        timed=times is not None,
        shuffle=True,
        random_state=rng,
        quiet=True,
    )
    order = {} if times is None else {"times": times}
    return [
        (rng.permutation(train[~np.isin(originals[train], originals[test])]), test)
        for train, test in splitter.split(y, y, units if is_grouped else None, **order)
    ]


def time_blocks(times: IntArray) -> IntArray:
    """Cut ranks in time into stretches of about equally many rows."""
    counts = np.bincount(times)
    return ((counts.cumsum() - counts) * _N_TIME_BLOCKS // len(times))[times]
