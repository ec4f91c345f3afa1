"""The rules by which a split lets its test rows inform train."""

from typing import Any, Literal, NamedTuple, TypeAlias

import numpy as np

from .._data import (
    IntArray,
    Labels,
    brief,
    check_indices,
    count_rows,
    encode_labels,
    encode_times,
    find_times,
)
from .splits import Splits
from .traits import traits_of

LeakKind: TypeAlias = Literal["rows", "groups", "future"]


class Leak(NamedTuple):
    """One kind of leak, over all splits.

    Attributes
    ----------
    splits : ndarray of shape (n_leaking_splits,)
        The splits that have it, ascending.
    culprits : ndarray of shape (n_culprits,)
        In the first of those: the rows on both sides, the codes of the groups on both
        sides, or the train rows that do not precede every test row.
    """

    splits: IntArray
    culprits: IntArray


def find_leaks(
    splits: Splits, groups: Labels | None = None, times: Labels | None = None
) -> dict[LeakKind, Leak]:
    """Return the leaks that occur, in the order rows, groups, future.

    Each split costs a pass over its rows, and all of leave-one-out a single pass.
    """
    if splits.is_leave_one_out:
        return _leaks_of_leave_one_out(splits, groups, times)
    leaking: dict[LeakKind, list[int]] = {"rows": [], "groups": [], "future": []}
    culprits: dict[LeakKind, IntArray] = {}
    for split in range(splits.n_splits):
        for kind, found in _leaks_of_split(splits, split, groups, times).items():
            leaking[kind].append(split)
            culprits.setdefault(kind, found)
    return {k: Leak(np.array(at), culprits[k]) for k, at in leaking.items() if at}


def explain_future_leak(leak: Leak) -> str:
    """Start the error for splits that train on the future. A remedy is to follow."""
    return (
        f"cv must train on the past, given times; split {leak.splits[0]} has "
        f"{len(leak.culprits):,} train rows that do not precede its test rows."
    )


def explain_group_leak(leak: Leak, groups: Labels) -> str:
    """Start the error for splits that cut a group. A remedy is to follow."""
    return (
        f"cv must keep groups whole; split {leak.splits[0]} has group "
        f"{brief(groups.values[leak.culprits[0]])} on both sides."
    )


def read_groups_and_times(
    cv: Any, X: Any, groups: Any, times: Any
) -> tuple[Labels | None, Labels | None]:
    """Encode what the splits must keep apart, finding times where ``cv`` would."""
    check_indices({"X": X, "groups": groups, "times": times})
    n_rows, traits = count_rows(X), traits_of(cv)
    if times is not None:
        times = encode_times(times, "times", n_rows)
    elif traits.takes_dates_as_groups:
        times, groups = find_times(X, groups, None, n_rows), None
    elif traits.goes_forward:
        times = find_times(X, None, None, n_rows)
    groups = None if groups is None else encode_labels(groups, "groups", n_rows)
    if groups is not None and traits.takes_dates_as_groups and len(groups.values) == 1:
        groups = None
    return groups, times


def _leaks_of_split(
    splits: Splits, split: int, groups: Labels | None, times: Labels | None
) -> dict[LeakKind, IntArray]:
    train, test = splits.train(split), splits.test(split)
    found: dict[LeakKind, IntArray] = {}
    if groups is not None:
        codes, names = groups
        found["groups"] = _shared(codes[train], codes[test], len(names))
    if times is not None:
        first_tested = times.codes[test].min(initial=len(times.values))
        found["future"] = train[times.codes[train] >= first_tested]
    # A row on both sides would have shown as each of the other leaks.
    if all(map(len, found.values())):
        found["rows"] = _shared(train, test, splits.n_rows)
    return {kind: culprits for kind, culprits in found.items() if len(culprits)}


def _leaks_of_leave_one_out(
    splits: Splits, groups: Labels | None, times: Labels | None
) -> dict[LeakKind, Leak]:
    """A row leaks if another shares its group, or if another is no earlier."""
    leaking: dict[LeakKind, IntArray] = {}
    if groups is not None:
        leaking["groups"] = np.flatnonzero(np.bincount(groups.codes)[groups.codes] > 1)
    if times is not None:
        no_earlier = np.bincount(times.codes)[::-1].cumsum()[::-1]
        leaking["future"] = np.flatnonzero(no_earlier[times.codes] > 1)
    return {
        kind: Leak(at, _leaks_of_split(splits, at[0], groups, times)[kind])
        for kind, at in leaking.items()
        if len(at)
    }


def _shared(train: IntArray, test: IntArray, n_codes: int) -> IntArray:
    """Return the rows, or the codes, that are on both sides, ascending."""
    in_train, in_test = np.zeros((2, n_codes), dtype=bool)
    in_train[train] = in_test[test] = True
    return (in_train & in_test).nonzero()[0]
