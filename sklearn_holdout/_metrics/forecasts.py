"""Forward in time, the constants that are known when a test window starts."""

import numpy as np

from .._data import FloatArray, IntArray
from .._data.target import Target
from .._splitters.splits import Splits
from .metric import weighted_mean, weighted_median


def naive_forecasts(
    target: Target, splits: Splits, times: IntArray, weights: FloatArray | None
) -> FloatArray | None:
    """Summarise each split's past, for ``Design.forecasts``.

    The past is all train rows; the latest of them, about as many as are tested; and
    those of the last time. Each gives its classes' shares, or its mean and its median.

    Parameters
    ----------
    times : ndarray of shape (n_rows,)
        Each row's rank in time.
    weights : ndarray of shape (n_rows,) or None
        Each row's weight.

    Returns
    -------
    ndarray of shape (n_rules, n_splits, n_columns) or None
        None if a split has no train row that counts, as for a fitted model.
    """
    by_split = []
    for split, n_tested in enumerate(splits.test_sizes):
        train = splits.train(split)
        if weights is not None:
            train = train[weights[train] > 0]
        if not len(train):
            return None
        known = times[train]
        start = max(0, len(train) - n_tested)
        since = 0, np.partition(known, start)[start], known.max()
        pasts = (train[known >= time] for time in since)
        by_split.append(np.vstack([_summarise(target, x, weights) for x in pasts]))
    return np.stack(by_split, axis=1)


def _summarise(
    target: Target, rows: IntArray, weights: FloatArray | None
) -> FloatArray:
    """Return one or two constants, as an array of shape (n_rules, n_columns)."""
    truth = target.truth[rows]
    shares = np.ones(len(rows)) if weights is None else weights[rows] / weights.max()
    if target.classes is not None:
        return np.bincount(truth, shares, target.n_classes)[None] / shares.sum()
    constants = [weighted_mean(truth, shares)]
    if target.kind == "regression":
        constants.append(weighted_median(truth, shares))
    return np.reshape(constants, (len(constants), -1))
