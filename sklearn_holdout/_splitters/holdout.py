"""Splitters that hold out one test set."""

from collections.abc import Iterator
from typing import Any

from .._data import Labels, Seed, Strata, check_size, count_part_rows
from .allocation import draw_holdouts
from .base import Grouped, RandomSplitter, Stratified
from .codes import Split, Stream
from .stable import check_stable, stable_holdouts

_DEFAULT_TEST_SIZE = 0.25


def name_sizes(train_size: Any, test_size: Any) -> dict[str, Any]:
    """Return the two sizes by name, with the default if neither is given."""
    if train_size is None and test_size is None:
        test_size = _DEFAULT_TEST_SIZE
    return {"train_size": train_size, "test_size": test_size}


class _BaseHoldout(RandomSplitter):
    def __init__(
        self,
        test_size: float | None = None,
        *,
        train_size: float | None = None,
        n_repeats: int = 1,
        shuffle: bool = True,
        random_state: Seed = None,
    ) -> None:
        super().__init__(n_repeats, shuffle, random_state)
        for name, size in name_sizes(train_size, test_size).items():
            if size is not None:
                check_size(size, name)
        self.test_size = test_size
        self.train_size = train_size

    def _draw(
        self,
        n_rows: int,
        strata: Strata | None,
        groups: Labels | None,
        streams: list[Stream],
    ) -> Iterator[Split]:
        sizes = name_sizes(self.train_size, self.test_size)
        if self.stable and groups is not None:
            drawn = stable_holdouts(groups, sizes, self.random_state, self.n_repeats)
        else:
            counts = count_part_rows(sizes, n_rows)
            drawn = draw_holdouts(n_rows, counts, strata, groups, streams)
        for parts in drawn:
            yield parts[0], parts[1]


class Holdout(_BaseHoldout):
    """Hold out random rows: for one seed, those of scikit-learn's ``ShuffleSplit``.

    Parameters
    ----------
    test_size : float or int, default=None
        A share of the rows, rounded up, or a number of rows. By default, the rows
        that ``train_size`` leaves, or 0.25 if that is None too.
    train_size : float or int, default=None
        A share of the rows, rounded down, or a number of rows. By default, the rest.
    n_repeats : int, default=1
        How many independent splits to draw.
    shuffle : bool, default=True
        If false, the first rows train and the next ones test.
    random_state : int, RandomState, Generator or None, default=None
        An integer gives the same splits on every call, platform and release.

    Examples
    --------
    >>> from sklearn_holdout import Holdout
    >>> next(Holdout(0.25, random_state=0).split(range(8)))
    (array([1, 7, 3, 0, 5, 4]), array([6, 2]))
    """


class StratifiedHoldout(Stratified, _BaseHoldout):
    """Hold out rows such that both sides have the same mix of classes.

    In order of priority: the sizes are exact; every class is in train; every class of
    two or more rows is in test; each class is as near its share as it can be. A
    continuous target is balanced by rank, and a multilabel one label by label.

    Parameters
    ----------
    test_size : float or int, default=None
        A share of the rows, rounded up, or a number of rows. By default, the rows
        that ``train_size`` leaves, or 0.25 if that is None too.
    train_size : float or int, default=None
        A share of the rows, rounded down, or a number of rows. By default, the rest.
    n_repeats : int, default=1
        How many independent splits to draw.
    shuffle : bool, default=True
        If false, the last rows of each class test.
    random_state : int, RandomState, Generator or None, default=None
        An integer gives the same splits on every call, platform and release.

    Examples
    --------
    >>> from sklearn_holdout import StratifiedHoldout
    >>> y = ["common"] * 97 + ["rare"] * 3
    >>> train, test = next(StratifiedHoldout(0.1, random_state=0).split(y, y))
    >>> len(test), sum(y[row] == "rare" for row in test)
    (10, 1)
    """


class GroupHoldout(Grouped, _BaseHoldout):
    """Hold out whole groups.

    Sizes count rows, and are met as nearly as the groups allow.

    Parameters
    ----------
    test_size : float or int, default=None
        A share of the rows, rounded up, or a number of rows. By default, the rows
        that ``train_size`` leaves, or 0.25 if that is None too.
    train_size : float or int, default=None
        A share of the rows, rounded down, or a number of rows. By default, the rest.
    n_repeats : int, default=1
        How many independent splits to draw.
    shuffle : bool, default=True
        If false, the groups that appear first train.
    random_state : int, RandomState, Generator or None, default=None
        An integer gives the same splits on every call, platform and release.
    stable : bool, default=False
        Whether to place each group by a hash of its identifier and the integer
        ``random_state``. It then keeps its side when rows are added, removed or
        reordered. Sizes must be shares, and are met only on average.

    Examples
    --------
    >>> from sklearn_holdout import GroupHoldout
    >>> groups = ["a"] * 6 + ["b"] * 2 + ["c"] * 2
    >>> train, test = next(GroupHoldout(0.4).split(groups, groups=groups))
    >>> test
    array([6, 7, 8, 9])
    """

    def __init__(
        self,
        test_size: float | None = None,
        *,
        train_size: float | None = None,
        n_repeats: int = 1,
        shuffle: bool = True,
        random_state: Seed = None,
        stable: bool = False,
    ) -> None:
        super().__init__(
            test_size,
            train_size=train_size,
            n_repeats=n_repeats,
            shuffle=shuffle,
            random_state=random_state,
        )
        self.stable = check_stable(stable, random_state, self.shuffle)


class StratifiedGroupHoldout(Stratified, Grouped, _BaseHoldout):
    """Hold out whole groups such that both sides have a like mix of classes.

    Sizes count rows. They give way by less than an average group, where that puts a
    class on both sides or balances the classes better.

    Parameters
    ----------
    test_size : float or int, default=None
        A share of the rows, rounded up, or a number of rows. By default, the rows
        that ``train_size`` leaves, or 0.25 if that is None too.
    train_size : float or int, default=None
        A share of the rows, rounded down, or a number of rows. By default, the rest.
    n_repeats : int, default=1
        How many independent splits to draw.
    shuffle : bool, default=True
        If false, no choice is random, so every call gives the same split.
    random_state : int, RandomState, Generator or None, default=None
        An integer gives the same splits on every call, platform and release.

    Examples
    --------
    >>> from sklearn_holdout import StratifiedGroupHoldout
    >>> y, groups = [0, 0, 0, 0, 1, 1, 1, 1], list("aabbccdd")
    >>> train, test = next(StratifiedGroupHoldout(0.5).split(y, y, groups))
    >>> [y[row] for row in test]
    [0, 0, 1, 1]
    """
