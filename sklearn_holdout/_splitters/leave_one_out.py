"""Holding out each row, or each group, in turn."""

from collections.abc import Iterator
from itertools import repeat
from typing import Any

import numpy as np
from sklearn import model_selection

from .._data import Labels, Seed, as_random_state, check_flag, encode_strata, factorize
from .base import count_matching_rows, read_groups, warn_of_ignored_groups
from .codes import (
    Split,
    order_of_appearance,
    rows_by_code,
    splits_of_folds,
    splits_of_stretches,
)
from .traits import SplitterTraits


class _Rebalancing:
    """The options of a splitter that can even out the class counts in train."""

    def __init__(self, *, rebalance: bool = False, random_state: Seed = None) -> None:
        self.rebalance = check_flag(rebalance, "rebalance")
        self.random_state = random_state

    @property
    def shuffle(self) -> bool:
        """Whether the splits are random, which halving searches ask."""
        return self.rebalance


class LeaveOneOut(_Rebalancing, model_selection.LeaveOneOut):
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

    @property
    def traits(self) -> SplitterTraits:
        """What this splitter reads and guarantees."""
        return SplitterTraits(
            is_rebalanced=self.rebalance, is_plain_leave_one_out=not self.rebalance
        )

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
        rng = as_random_state(self.random_state)
        return _rebalanced_row_splits(_read_classes(y, n_rows), rng)


class LeaveOneGroupOut(_Rebalancing, model_selection.LeaveOneGroupOut):
    """Hold out each group in turn, in the sorted order of the groups.

    Parameters
    ----------
    rebalance : bool, default=False
        Whether to also drop rows from train, so that every train set has the same
        class counts: of each class, all but as many as any one group holds. Otherwise
        the counts shift against the held-out group, which ruins an AUC of the pooled
        predictions.
    random_state : int, RandomState, Generator or None, default=None
        Chooses the rows that ``rebalance`` drops.

    Examples
    --------
    >>> from sklearn_holdout import LeaveOneGroupOut
    >>> y, groups = [0, 0, 0, 0, 1, 1, 1, 1], list("aabbccdd")
    >>> {tuple(y[row] for row in train) for train, test in
    ...  LeaveOneGroupOut(rebalance=True).split(y, y, groups)}
    {(0, 0, 1, 1)}
    """

    @property
    def traits(self) -> SplitterTraits:
        """What this splitter reads and guarantees."""
        return SplitterTraits(
            reads=frozenset({"groups"}), keeps_groups=True, is_rebalanced=self.rebalance
        )

    def split(self, X: Any, y: Any = None, groups: Any = None) -> Iterator[Split]:
        """Yield the train rows and the rows of one group for each split.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)
            The data. Only its length is read.
        y : array-like of shape (n_samples,), default=None
            Class labels, which ``rebalance`` needs.
        groups : array-like of shape (n_samples,)
            Each row's group.

        Yields
        ------
        train, test : ndarray of int
            Positions of rows.
        """
        groups = codes, names = read_groups(self, X, y, groups)
        if len(names) < 2:
            raise ValueError(
                f"LeaveOneGroupOut needs at least 2 groups; got {len(names)}. "
                "Use finer groups."
            )
        if not self.rebalance:
            return splits_of_folds(codes, len(names))
        rng = as_random_state(self.random_state)
        return _rebalanced_group_splits(_read_classes(y, len(codes)), groups, rng)

    def get_n_splits(self, X: Any = None, y: Any = None, groups: Any = None) -> int:
        """Return the number of groups."""
        return len(read_groups(self, None, None, groups).values)


def _read_classes(y: Any, n_rows: int) -> Labels:
    labels = None if y is None else encode_strata(y, "y", n_rows, class_rows=2)
    if not isinstance(labels, Labels) or len(labels.values) == n_rows:
        raise ValueError(
            "rebalance=True needs y to be class labels, some with several rows. "
            "For any other target, use rebalance=False."
        )
    return labels


def _rebalanced_row_splits(
    labels: Labels, rng: np.random.RandomState
) -> Iterator[Split]:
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


def _rebalanced_group_splits(
    labels: Labels, groups: Labels, rng: np.random.RandomState
) -> Iterator[Split]:
    """Drop each class's rows group by group, starting with the held-out group.

    Scattered rows would even out the rows of each class but not its groups, and a
    model can tell that one class has a group fewer.
    """
    n_classes, n_groups = len(labels.values), len(groups.values)
    cell_of_row, cells = factorize(groups.codes * n_classes + labels.codes)
    n_dropped = np.zeros(n_classes, dtype=np.intp)
    np.maximum.at(n_dropped, cells % n_classes, np.bincount(cell_of_row))
    counts = np.bincount(labels.codes)
    if np.count_nonzero(counts > n_dropped) < min(n_classes, 2):
        raise ValueError(
            "rebalance=True drops a class that lies wholly in one group, which leaves "
            "too few classes to train on. Use finer groups, or rebalance=False."
        )
    starts = counts.cumsum() - counts + n_dropped
    # Which rows stay, once they are sorted by class and then by their turn to go.
    stays = np.arange(counts.sum()) >= starts.repeat(counts)
    shuffled = rng.permutation(len(stays))
    class_of, group_of = labels.codes[shuffled], groups.codes[shuffled]
    for group in range(n_groups):
        turn = rng.permutation(n_groups) + 1
        turn[group] = 0
        keys = class_of * (n_groups + 1) + turn[group_of]
        in_train = np.empty_like(stays)
        in_train[shuffled[rows_by_code(keys, n_classes * (n_groups + 1))]] = stays
        yield in_train.nonzero()[0], (groups.codes == group).nonzero()[0]
