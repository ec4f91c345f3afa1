"""What the random splitters share."""

import warnings
from abc import abstractmethod
from collections.abc import Iterator
from typing import Any, ClassVar

from sklearn.model_selection import BaseCrossValidator

from .._data import (
    Labels,
    Seed,
    Strata,
    as_random_state,
    check_count,
    check_flag,
    check_indices,
    check_length,
    count_rows,
    encode_labels,
    encode_strata,
)
from .._data.labels import find_distinct
from .codes import Split, Stream
from .traits import SplitterTraits

_MOST_REPEATS = 10_000_000


class RandomSplitter(BaseCrossValidator):
    """Reads the data; a subclass says how to divide it."""

    _keeps_groups = _reads_strata = stable = False

    def __init__(self, n_repeats: int, shuffle: bool, random_state: Seed) -> None:
        self.n_repeats = check_count(n_repeats, "n_repeats")
        if self.n_repeats > _MOST_REPEATS:
            raise ValueError(
                f"n_repeats must be at most {_MOST_REPEATS:,}; got {n_repeats:,}. For "
                "more, use several values of random_state."
            )
        self.shuffle = check_flag(shuffle, "shuffle")
        self.random_state = random_state
        if self.n_repeats > 1 and not self.shuffle:
            raise ValueError(
                f"n_repeats={n_repeats} with shuffle=False would repeat the same "
                "splits. Set shuffle=True, or n_repeats=1."
            )

    @property
    def traits(self) -> SplitterTraits:
        """What this splitter reads and guarantees."""
        reads = ["groups"] * self._keeps_groups + ["strata"] * self._reads_strata
        return SplitterTraits(frozenset(reads), keeps_groups=self._keeps_groups)

    def split(self, X: Any, y: Any = None, groups: Any = None) -> Iterator[Split]:
        """Yield the train and test rows of each split.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)
            The data. Only its length is read.
        y : array-like of shape (n_samples,), default=None
            Ignored.
        groups : array-like of shape (n_samples,), default=None
            Each row's group. Group splitters need it, and others warn of it.

        Yields
        ------
        train, test : ndarray of int
            Positions of rows.
        """
        return self._split(X, y, None, groups)

    def get_n_splits(self, X: Any = None, y: Any = None, groups: Any = None) -> int:
        """Return the number of splits, which does not depend on the arguments."""
        return self.n_repeats * self._splits_per_repeat()

    def _split(
        self, X: Any, y: Any, strata: Strata | None, groups: Any
    ) -> Iterator[Split]:
        n_rows = count_matching_rows(X, y)
        if self._keeps_groups:
            groups = read_groups(self, X, y, groups, sort=not self.stable)
        else:
            warn_of_ignored_groups(self, groups)
            groups = None
        rng = as_random_state(self.random_state) if self.shuffle else None
        return self._draw(n_rows, strata, groups, [rng] * self.n_repeats)

    def _splits_per_repeat(self) -> int:
        return 1

    def _class_rows(self) -> int | None:
        """Say how many rows of one whole number make all of ``y`` labels."""
        return None

    @abstractmethod
    def _draw(
        self,
        n_rows: int,
        strata: Strata | None,
        groups: Labels | None,
        streams: list[Stream],
    ) -> Iterator[Split]:
        """Yield the splits of one repeat for each stream."""


class Grouped(RandomSplitter):
    """Makes a splitter keep groups whole."""

    __metadata_request__split: ClassVar = {"groups": True}
    _keeps_groups = True


class Stratified(RandomSplitter):
    """Makes a splitter balance ``y``, or other strata."""

    __metadata_request__split: ClassVar = {"strata": True}
    _reads_strata = True

    def split(
        self, X: Any, y: Any = None, groups: Any = None, *, strata: Any = None
    ) -> Iterator[Split]:
        """Yield the train and test rows of each split.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)
            The data. Only its length is read.
        y : array-like of shape (n_samples,) or (n_samples, n_columns), default=None
            What to balance: labels, a continuous target, a multilabel indicator
            matrix, or several columns whose combinations are the strata.
        groups : array-like of shape (n_samples,), default=None
            Each row's group. Group splitters need it, and others warn of it.
        strata : array-like, default=None
            What to balance in place of ``y``.

        Yields
        ------
        train, test : ndarray of int
            Positions of rows.
        """
        n_rows = count_matching_rows(X, y)
        if strata is not None:
            encoded = encode_strata(strata, "strata", n_rows)
        elif y is not None:
            encoded = encode_strata(y, "y", n_rows, class_rows=self._class_rows())
        else:
            raise ValueError(
                f"{type(self).__name__} needs something to balance; got y=None. Pass "
                "y or strata=."
            )
        return self._split(X, y, encoded, groups)

    def get_n_splits(
        self, X: Any = None, y: Any = None, groups: Any = None, *, strata: Any = None
    ) -> int:
        """Return the number of splits, which does not depend on the arguments."""
        return super().get_n_splits()


def count_matching_rows(X: Any, y: Any) -> int:
    """Count the rows of ``X``, which ``y`` must match. Either may be None."""
    if X is None and y is not None:
        return count_rows(y, "y")
    n_rows = count_rows(X)
    if y is not None:
        check_length(y, "y", n_rows)
    return n_rows


def read_groups(
    splitter: BaseCrossValidator, X: Any, y: Any, groups: Any, *, sort: bool = True
) -> Labels:
    """Encode the groups of a splitter that cannot do without them."""
    if groups is None:
        raise ValueError(
            f"{type(splitter).__name__} needs groups; got None. Pass groups=, or "
            "params={'groups': ...} if metadata routing is on."
        )
    check_indices({"X": X, "y": y, "groups": groups})
    n_rows = None if X is None and y is None else count_matching_rows(X, y)
    return (encode_labels if sort else find_distinct)(groups, "groups", n_rows)


def warn_of_ignored_groups(splitter: BaseCrossValidator, groups: Any) -> None:
    """Warn, as scikit-learn does, that the groups given will straddle the splits."""
    if groups is not None:
        warnings.warn(
            f"The groups parameter is ignored by {type(splitter).__name__}, so a group "
            "can be on both sides. Use a splitter with Group in its name.",
            stacklevel=4,
        )
