"""Holding out each row in turn."""

from collections.abc import Iterator
from itertools import repeat
from typing import Any

import numpy as np
from sklearn import model_selection

from .._data import Labels, Seed, as_random_state, check_flag, encode_strata
from .base import count_matching_rows, warn_of_ignored_groups
from .rows import Split, order_of_appearance, rows_by_code, splits_of_stretches


class LeaveOneOut(model_selection.LeaveOneOut):
    """Hold out each row in turn.

    Parameters
    ----------
    rebalance : bool, default=False
        Whether to also drop from train one random row of each other class, so that
        every train set has the same class counts. Otherwise the counts shift against
        the held-out row, which ruins an AUC of the pooled predictions.
    random_state : int, RandomState, Generator or None, default=None
        Chooses the rows that ``rebalance`` drops.

    Examples
    --------
    >>> from sklearn_holdout import LeaveOneOut
    >>> y = [0, 0, 0, 1, 1]
    >>> {tuple(y[row] for row in train) for train, test in
    ...  LeaveOneOut(rebalance=True).split(y, y)}
    {(0, 0, 1)}
    """

    def __init__(self, *, rebalance: bool = False, random_state: Seed = None) -> None:
        self.rebalance = check_flag(rebalance, "rebalance")
        self.random_state = random_state

    @property
    def shuffle(self) -> bool:
        """Whether the splits are random, which halving searches ask."""
        return self.rebalance

    def split(self, X: Any, y: Any = None, groups: Any = None) -> Iterator[Split]:
        """Yield the train rows and the one test row of each split.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)
            The data. Only its length is read.
        y : array-like of shape (n_samples,), default=None
            Class labels, which ``rebalance`` needs.
        groups : None
            Ignored, with a warning.

        Yields
        ------
        train, test : ndarray of int
            Positions of rows.
        """
        warn_of_ignored_groups(self, groups)
        n_rows = count_matching_rows(X, y)
        if n_rows < 2:
            raise ValueError(f"LeaveOneOut needs at least 2 rows; got {n_rows}.")
        if not self.rebalance:
            return splits_of_stretches(n_rows, repeat(1, n_rows))
        labels = None if y is None else encode_strata(y, "y", n_rows, class_rows=2)
        if not isinstance(labels, Labels) or len(labels.values) == n_rows:
            raise ValueError(
                "rebalance=True needs y to be class labels, some with several rows. "
                "For any other target, use rebalance=False."
            )
        return _rebalanced_splits(labels, as_random_state(self.random_state))


def _rebalanced_splits(labels: Labels, rng: np.random.RandomState) -> Iterator[Split]:
    codes, n_classes = labels.codes, len(labels.values)
    rows, counts = rows_by_code(codes, n_classes), np.bincount(codes)
    classes = order_of_appearance(codes, n_classes)
    starts, counts = (counts.cumsum() - counts)[classes], counts[classes]
    position = classes.argsort()
    in_train = np.ones(len(codes), dtype=bool)
    for row in range(len(codes)):
        dropped = rows[starts + (rng.random_sample(n_classes) * counts).astype(np.intp)]
        dropped[position[codes[row]]] = row
        in_train[dropped] = False
        yield in_train.nonzero()[0], np.array([row])
        in_train[dropped] = True
