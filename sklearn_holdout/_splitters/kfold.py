"""Splitters that test every row once in each repeat."""

from collections.abc import Iterator

from .._data import Labels, Seed, Strata, brief, check_count
from .allocation import draw_folds
from .base import Grouped, RandomSplitter, Stratified
from .codes import Split, Stream
from .stable import check_stable, stable_folds


class _BaseKFold(RandomSplitter):
    warns_of_missing_classes = True

    def __init__(
        self,
        n_splits: int = 5,
        *,
        n_repeats: int = 1,
        shuffle: bool | None = None,
        random_state: Seed = None,
    ) -> None:
        # Settled now: halving searches read shuffle, and stacking sets random_state.
        if shuffle is None:
            shuffle = n_repeats != 1 or random_state is not None
        super().__init__(n_repeats, shuffle, random_state)
        self.n_splits = check_count(n_splits, "n_splits", least=2)
        if random_state is not None and not self.shuffle:
            raise ValueError(
                f"random_state={brief(random_state)} has no effect with shuffle=False. "
                "Leave out one of the two."
            )

    def _splits_per_repeat(self) -> int:
        return self.n_splits

    def _draw(
        self,
        n_rows: int,
        strata: Strata | None,
        groups: Labels | None,
        streams: list[Stream],
    ) -> Iterator[Split]:
        if self.stable and groups is not None:
            return stable_folds(
                groups, self.n_splits, self.random_state, self.n_repeats
            )
        warn = self.warns_of_missing_classes
        return draw_folds(n_rows, self.n_splits, strata, groups, streams, warn=warn)


class KFold(_BaseKFold):
    """Divide the rows into folds, and hold out each in turn.

    The splits are those of scikit-learn's ``KFold`` and ``RepeatedKFold``.

    Parameters
    ----------
    n_splits : int, default=5
        The number of folds, at least 2.
    n_repeats : int, default=1
        How many times to divide the rows anew.
    shuffle : bool, default=None
        Whether to draw the folds at random. By default they are if ``n_repeats`` or
        ``random_state`` is given.
    random_state : int, RandomState, Generator or None, default=None
        An integer gives the same splits on every call, platform and release.

    Examples
    --------
    >>> from sklearn_holdout import KFold
    >>> [test.tolist() for train, test in KFold(3).split(range(7))]
    [[0, 1, 2], [3, 4], [5, 6]]
    """


class StratifiedKFold(Stratified, _BaseKFold):
    """Divide the rows into folds that have the same mix of classes.

    For every ``y`` that scikit-learn's ``StratifiedKFold`` accepts, the splits are its
    own, or those of ``RepeatedStratifiedKFold``. A continuous target is balanced by
    rank, and a multilabel one label by label.

    Parameters
    ----------
    n_splits : int, default=5
        The number of folds, at least 2.
    n_repeats : int, default=1
        How many times to divide the rows anew.
    shuffle : bool, default=None
        Whether to draw the folds at random. By default they are if ``n_repeats`` or
        ``random_state`` is given.
    random_state : int, RandomState, Generator or None, default=None
        An integer gives the same splits on every call, platform and release.

    Examples
    --------
    >>> from sklearn_holdout import StratifiedKFold
    >>> y = [0, 0, 0, 0, 1, 1]
    >>> [test.tolist() for train, test in StratifiedKFold(2).split(y, y)]
    [[0, 1, 4], [2, 3, 5]]
    """

    def _class_rows(self) -> int:
        # scikit-learn accepts such a y, so its folds must be kept.
        return self.n_splits


class GroupKFold(Grouped, _BaseKFold):
    """Divide whole groups into folds with about equal numbers of rows.

    Parameters
    ----------
    n_splits : int, default=5
        The number of folds, at least 2.
    n_repeats : int, default=1
        How many times to divide the rows anew.
    shuffle : bool, default=None
        Whether to draw the folds at random. By default they are if ``n_repeats`` or
        ``random_state`` is given.
    random_state : int, RandomState, Generator or None, default=None
        An integer gives the same splits on every call, platform and release.
    stable : bool, default=False
        Whether to place each group by a hash of its identifier and the integer
        ``random_state``. It then keeps its fold when rows are added, removed or
        reordered. Equal sizes are met only on average.

    Examples
    --------
    >>> from sklearn_holdout import GroupKFold
    >>> groups = list("aaabbc")
    >>> [test.tolist() for train, test in GroupKFold(2).split(groups, groups=groups)]
    [[0, 1, 2], [3, 4, 5]]
    """

    def __init__(
        self,
        n_splits: int = 5,
        *,
        n_repeats: int = 1,
        shuffle: bool | None = None,
        random_state: Seed = None,
        stable: bool = False,
    ) -> None:
        super().__init__(
            n_splits, n_repeats=n_repeats, shuffle=shuffle, random_state=random_state
        )
        self.stable = check_stable(stable, random_state, self.shuffle)


class StratifiedGroupKFold(Stratified, Grouped, _BaseKFold):
    """Divide whole groups into folds that have a like mix of classes.

    No fold is empty. Having every class in every fold comes before equal shares.

    Parameters
    ----------
    n_splits : int, default=5
        The number of folds, at least 2.
    n_repeats : int, default=1
        How many times to divide the rows anew.
    shuffle : bool, default=None
        Whether to draw the folds at random. By default they are if ``n_repeats`` or
        ``random_state`` is given.
    random_state : int, RandomState, Generator or None, default=None
        An integer gives the same splits on every call, platform and release.

    Examples
    --------
    >>> from sklearn_holdout import StratifiedGroupKFold
    >>> y, groups = [0, 0, 0, 0, 1, 1, 1, 1], list("aabbccdd")
    >>> [test.tolist() for train, test in StratifiedGroupKFold(2).split(y, y, groups)]
    [[0, 1, 4, 5], [2, 3, 6, 7]]
    """

    def __init__(
        self,
        n_splits: int = 5,
        shuffle: bool | None = None,
        random_state: Seed = None,
        *,
        n_repeats: int = 1,
    ) -> None:
        # Alone among scikit-learn's splitters, this one takes its options by position.
        super().__init__(
            n_splits, n_repeats=n_repeats, shuffle=shuffle, random_state=random_state
        )
