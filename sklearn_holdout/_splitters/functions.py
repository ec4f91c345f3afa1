"""Splitting arrays in one call."""

from typing import Any

from scipy import sparse

from .._data import (
    IntArray,
    Seed,
    as_random_state,
    check_flag,
    check_indices,
    check_length,
    count_part_rows,
    count_rows,
    encode_labels,
    encode_strata,
    read_times,
    take_rows,
)
from .._data.labels import find_distinct
from .allocation import draw_holdouts
from .holdout import name_sizes
from .stable import check_stable, stable_holdouts
from .timeline import Timeline
from .windows import parts_in_time


def train_test_split(
    *arrays: Any,
    test_size: Any = None,
    train_size: Any = None,
    random_state: Seed = None,
    shuffle: bool = True,
    stratify: Any = None,
    groups: Any = None,
    times: Any = None,
    gap: Any = 0,
    label_end: Any = None,
    stable: bool = False,
) -> list[Any]:
    """Split arrays into a train and a test part.

    Without ``stratify``, ``groups`` or ``times``, the rows are those that
    scikit-learn's function of this name picks.

    Parameters
    ----------
    *arrays : array-likes of equal length
        Arrays, lists, sparse matrices, or pandas or polars frames and series.
    test_size : float, int or duration, default=None
        A share of the rows, rounded up, or a number of rows. With ``times``, a whole
        number counts distinct times, and a duration such as ``"30D"`` counts time. By
        default, what ``train_size`` leaves, or 0.25 if that is None too.
    train_size : float, int or duration, default=None
        Likewise, but a share is rounded down. By default, the rest.
    random_state : int, RandomState, Generator or None, default=None
        An integer gives the same split on every call, platform and release.
    shuffle : bool, default=True
        If false, the first rows (of each class, with ``stratify``) train.
    stratify : array-like of shape (n_samples,) or (n_samples, n_columns), default=None
        What to balance: see :class:`StratifiedHoldout`.
    groups : array-like of shape (n_samples,), default=None
        Each row's group. No group is on both sides, and rows keep their order.
    times : array-like of shape (n_samples,), default=None
        Each row's time. The latest rows test, and each part is in time order. Cannot
        be combined with ``stratify`` or ``groups``.
    gap : int, float or duration, default=0
        With ``times``, how much is left out between train and test.
    label_end : array-like of shape (n_samples,), default=None
        With ``times``, when each row's label becomes known. A row trains only if that
        is before the first test time.
    stable : bool, default=False
        With ``groups`` and an integer ``random_state``, whether a group keeps its side
        when rows are added, removed or reordered: see :class:`GroupHoldout`.

    Returns
    -------
    list
        The train and the test part of each array, in the array's own container.

    Examples
    --------
    >>> from sklearn_holdout import train_test_split
    >>> train_test_split(["c", "a", "d", "b"], times=[2023, 2021, 2024, 2022])
    [['a', 'b', 'c'], ['d']]
    """
    sizes = name_sizes(train_size, test_size)
    per_row = {"groups": groups, "times": times, "label_end": label_end}
    return _split(arrays, sizes, per_row, stratify, gap, random_state, shuffle, stable)


def train_val_test_split(
    *arrays: Any,
    val_size: Any = 0.15,
    test_size: Any = 0.15,
    train_size: Any = None,
    random_state: Seed = None,
    shuffle: bool = True,
    stratify: Any = None,
    groups: Any = None,
    times: Any = None,
    gap: Any = 0,
    label_end: Any = None,
    stable: bool = False,
) -> list[Any]:
    """Split arrays into a train, a validation and a test part.

    Parameters
    ----------
    *arrays : array-likes of equal length
        Arrays, lists, sparse matrices, or pandas or polars frames and series.
    val_size : float, int or duration, default=0.15
        A share of all the rows, rounded up, or a size as in :func:`train_test_split`.
    test_size : float, int or duration, default=0.15
        Likewise.
    train_size : float, int or duration, default=None
        Likewise, but a share is rounded down. The one size that is None takes the rest.
    random_state : int, RandomState, Generator or None, default=None
        An integer gives the same split on every call, platform and release.
    shuffle : bool, default=True
        If false, the parts follow one another in the order of the rows.
    stratify : array-like of shape (n_samples,) or (n_samples, n_columns), default=None
        What to balance. A class's first row goes to train, its second to test and
        its third to validation.
    groups : array-like of shape (n_samples,), default=None
        Each row's group. No group is in two parts, and rows keep their order.
    times : array-like of shape (n_samples,), default=None
        Each row's time. Validation follows train, and test follows validation.
    gap : int, float or duration, default=0
        With ``times``, how much is left out between one part and the next.
    label_end : array-like of shape (n_samples,), default=None
        With ``times``, when each row's label becomes known. A row stays in its part
        only if that is before the first time of the next part.
    stable : bool, default=False
        With ``groups`` and an integer ``random_state``, whether a group keeps its part
        when rows are added, removed or reordered: see :class:`GroupHoldout`.

    Returns
    -------
    list
        The train, validation and test part of each array, in its own container.

    Examples
    --------
    >>> from sklearn_holdout import train_val_test_split
    >>> [len(part) for part in train_val_test_split(range(100), random_state=0)]
    [70, 15, 15]
    """
    sizes = {"train_size": train_size, "val_size": val_size, "test_size": test_size}
    if len(unset := [name for name, size in sizes.items() if size is None]) > 1:
        raise ValueError(
            f"Only one size can be None and take the rest; got {' and '.join(unset)}."
        )
    per_row = {"groups": groups, "times": times, "label_end": label_end}
    return _split(arrays, sizes, per_row, stratify, gap, random_state, shuffle, stable)


def _split(
    arrays: tuple[Any, ...],
    sizes: dict[str, Any],
    per_row: dict[str, Any],
    stratify: Any,
    gap: Any,
    random_state: Seed,
    shuffle: bool,
    stable: bool,
) -> list[Any]:
    if not arrays:
        raise ValueError("There is nothing to split. Pass at least one array.")
    n_rows = count_rows(arrays[0], "Array 1")
    for position, array in enumerate(arrays[1:], start=2):
        if array is not None:
            check_length(array, f"Array {position}", n_rows)
    indexed = next((array for array in arrays if hasattr(array, "iloc")), None)
    check_indices({"X": indexed, **per_row})
    groups, times, label_end = per_row.values()
    shuffle = check_flag(shuffle, "shuffle")
    if times is None and (gap or label_end is not None):
        raise ValueError(
            f"{'gap' if gap else 'label_end'} needs times; got None. Pass each row's "
            "time or, for rows that are in time order, times=range(len(X))."
        )
    if check_stable(stable, random_state, shuffle):
        if groups is None or stratify is not None or times is not None:
            raise ValueError(
                "stable=True needs groups, and cannot be combined with stratify or "
                "times, which depend on the other rows. Pass groups= alone: the "
                "identifier of each row, or of its group."
            )
        identifiers = find_distinct(groups, "groups", n_rows)
        (parts,) = stable_holdouts(identifiers, sizes, random_state)
    elif times is None:
        (parts,) = draw_holdouts(
            n_rows,
            count_part_rows(sizes, n_rows),
            None if stratify is None else encode_strata(stratify, "stratify", n_rows),
            None if groups is None else encode_labels(groups, "groups", n_rows),
            [as_random_state(random_state) if shuffle else None],
        )
    elif stratify is None and groups is None:
        timeline = Timeline(read_times(times, "times", n_rows), n_rows, label_end)
        parts = parts_in_time(timeline, sizes, gap)
    else:
        raise ValueError(
            "times alone decides which rows test, so it cannot be combined with "
            "stratify or groups. Leave those out, or leave out times."
        )
    return [part for array in arrays for part in _take_parts(array, parts)]


def _take_parts(array: Any, parts: list[IntArray]) -> list[Any]:
    if sparse.issparse(array) and array.format not in ("csr", "csc"):
        # Scattered rows would fill every diagonal of the diagonal format.
        kind, by_row = array.format.replace("dia", "csr"), array.tocsr()
        return [by_row[rows].asformat(kind) for rows in parts]
    taken = [take_rows(array, rows) for rows in parts]
    return [tuple(part) for part in taken] if isinstance(array, tuple) else taken
