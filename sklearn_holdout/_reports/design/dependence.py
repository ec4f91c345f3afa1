"""What ties rows to each other: groups, times, and what the user did not declare."""

from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from ..._data import BoolArray, IntArray, Labels, count_rows, factorize, find_times
from ..._data.copies import find_copies
from ..._data.spellings import Spellings, find_spellings
from ..._splitters.leakage import read_groups_and_times
from ..._splitters.splits import is_fold_count

# Copies shape a design from this fraction of the share that would spoil a claim.
_GROUPING_FRACTION = 0.25


@dataclass(frozen=True)
class Dependence:
    """The ties between rows. Each ``Labels`` has a code for every row.

    Attributes
    ----------
    groups : Labels or None
        The groups as they were given.
    times : Labels or None
        The times that train must precede.
    index_dates : Labels or None
        Dates in the index of ``X``. They bind the splits only if they are ``times``.
    spellings : Spellings or None
        The groups whose names differ only in case or outer spaces.
    copies : ndarray of shape (n_rows,) or None
        The position of the first of each row's copies, if there are more than a few.
    """

    groups: Labels | None
    times: Labels | None
    index_dates: Labels | None
    spellings: Spellings | None
    copies: IntArray | None

    @property
    def has_times_from_index(self) -> bool:
        return self.times is not None and self.times is self.index_dates

    @cached_property
    def respelled_groups(self) -> Labels | None:
        """The groups, with all spellings of a name as one."""
        if self.groups is None or self.spellings is None:
            return self.groups
        return _merge(self.groups, self.spellings.firsts)

    @cached_property
    def clusters(self) -> Labels | None:
        """The rows to keep together: groups, joined by spellings and by copies."""
        groups = self.respelled_groups
        if self.copies is None:
            return groups
        if groups is None:
            return factorize(self.copies)
        n_groups, ends = len(groups.values), (groups.codes, groups.codes[self.copies])
        links = sparse.coo_array((np.ones(len(self.copies)), ends), (n_groups,) * 2)
        joined = _merge(groups, connected_components(links, directed=False)[1])
        # A chain of copies through most of the rows would leave nothing to split.
        is_chain = 2 * np.bincount(joined.codes).max() > len(joined.codes)
        return groups if is_chain or len(joined.values) == n_groups else joined


def read_dependence(
    cv: Any,
    X: Any,
    groups: Any,
    times: Any,
    targets: np.ndarray | None,
    classes: Labels | None,
) -> Dependence:
    """Encode ``groups`` and ``times``, and look for dates, spellings and copies."""
    index_dates = None
    is_undeclared = groups is None and times is None
    groups, times = read_groups_and_times(cv, X, groups, times)
    if times is None:
        are_times = is_undeclared and is_fold_count(cv)
        index_dates = _read_index_dates(X, are_times=are_times)
        times = index_dates if are_times else None
    # Without groups, a row that recurs at a later time is a new observation.
    copies = None if times and not groups else find_copies(X, targets)
    if copies is not None:
        rows, has_copy = np.arange(len(copies)), np.bincount(copies)[copies] > 1
        if not is_material(rows, has_copy, classes, _GROUPING_FRACTION):
            copies = None
    spellings = None if groups is None else find_spellings(groups.values)
    return Dependence(groups, times, index_dates, spellings, copies)


def is_material(
    rows: IntArray, is_leaked: BoolArray, classes: Labels | None, fraction: float = 1.0
) -> bool:
    """Tell whether knowing the answers for some of these rows could move a score.

    Knowing a share of 1 / sqrt(n) moves an accuracy on n rows by about a standard
    error. A rare class is judged on its own rows, as its recall is.
    """
    codes = np.zeros_like(rows) if classes is None else classes.codes[rows]
    n_tests = np.bincount(rows)[rows]
    # A row that repeats test several times counts once.
    counts = np.bincount(codes, weights=1 / n_tests)
    leaked = np.bincount(codes, weights=is_leaked / n_tests)
    counts, leaked = np.append(counts, counts.sum()), np.append(leaked, leaked.sum())
    tolerated = np.maximum(np.sqrt(counts), 0.01 * counts)
    return bool((leaked > fraction * tolerated).any())


def _read_index_dates(X: Any, *, are_times: bool) -> Labels | None:
    """Return the dates in the index, unless there is only one."""
    dates = None
    if are_times:
        try:
            dates = find_times(X, None, None, count_rows(X))
        except ValueError as error:
            raise ValueError(f"{error} To ignore it, pass a splitter as cv.") from None
    else:
        # Dates that nothing is split by need not be complete.
        with suppress(ValueError):
            dates = find_times(X, None, None, count_rows(X))
    return dates if dates and len(dates.values) > 1 else None


def _merge(groups: Labels, merged: IntArray) -> Labels:
    """Join the groups that share a number in ``merged``, under the first's name."""
    _, firsts, codes = np.unique(merged, return_index=True, return_inverse=True)
    return Labels(codes[groups.codes], groups.values[firsts])
