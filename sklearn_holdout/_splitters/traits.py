"""What a splitter reads and guarantees. No other module tells splitters by type."""

import inspect
from dataclasses import dataclass, replace
from typing import Any

from sklearn import model_selection

_PER_ROW_ARGUMENTS = frozenset({"groups", "times", "strata", "label_end"})

# The split methods that take groups only to ignore them.
_IGNORING_GROUPS = {
    splitter.split
    for splitter in (
        model_selection.KFold,
        model_selection.LeaveOneOut,
        model_selection.LeavePOut,
        model_selection.PredefinedSplit,
        model_selection.RepeatedKFold,
        model_selection.RepeatedStratifiedKFold,
        model_selection.ShuffleSplit,
        model_selection.StratifiedKFold,
        model_selection.StratifiedShuffleSplit,
        model_selection.TimeSeriesSplit,
    )
}
_KEEPING_GROUPS = (
    model_selection.GroupKFold,
    model_selection.GroupShuffleSplit,
    model_selection.LeaveOneGroupOut,
    model_selection.LeavePGroupsOut,
    model_selection.StratifiedGroupKFold,
)
_COUNTABLE = (
    model_selection.BaseCrossValidator,
    model_selection.BaseShuffleSplit,
    model_selection.RepeatedKFold,
    model_selection.RepeatedStratifiedKFold,
)


@dataclass(frozen=True)
class SplitterTraits:
    """What a splitter declares, as its ``traits`` property.

    A guarantee that is false is only not promised: the drawn splits may still meet it.

    Attributes
    ----------
    reads : frozenset of str
        Which of ``groups``, ``times``, ``strata`` and ``label_end`` shape the splits.
    keeps_groups : bool
        No group is on both sides of a split.
    goes_forward : bool
        Train precedes test: in time or, failing times, in the order of the rows.
    is_rebalanced : bool
        Rows are dropped so that every train set has the same class counts.
    is_plain_leave_one_out : bool
        Split ``i`` tests row ``i`` and trains on all others, so none need be listed.
    takes_dates_as_groups : bool
        Without ``times``, dates passed as ``groups`` are the times.
    is_countable : bool
        ``get_n_splits`` can be relied on before the splits are drawn.
    """

    reads: frozenset[str] = frozenset()
    keeps_groups: bool = False
    goes_forward: bool = False
    is_rebalanced: bool = False
    is_plain_leave_one_out: bool = False
    takes_dates_as_groups: bool = False
    is_countable: bool = True


def traits_of(cv: Any) -> SplitterTraits:
    """Return what any ``cv`` declares, or what its class and signature show."""
    if isinstance(cv, str) or not hasattr(cv, "split"):
        return SplitterTraits(is_countable=False)
    declared = getattr(cv, "traits", None)
    if isinstance(declared, SplitterTraits):
        if type(cv).split.__module__.startswith("sklearn_holdout."):
            return declared
        # A user's subclass has a split method of its own, which may take others.
        ignored = set() if "groups" in declared.reads else {"groups"}
        reads = _named_by(cv.split) - ignored
        return replace(declared, reads=reads, is_plain_leave_one_out=False)
    ignores_groups = getattr(type(cv), "split", None) in _IGNORING_GROUPS
    return SplitterTraits(
        reads=frozenset() if ignores_groups else _named_by(cv.split),
        keeps_groups=isinstance(cv, _KEEPING_GROUPS),
        goes_forward=isinstance(cv, model_selection.TimeSeriesSplit),
        is_plain_leave_one_out=type(cv) is model_selection.LeaveOneOut,
        is_countable=isinstance(cv, _COUNTABLE),
    )


def split_keywords(
    cv: Any, groups: Any = None, times: Any = None, **others: Any
) -> dict[str, Any]:
    """Return those of the per-row arguments that ``cv.split`` has a use for."""
    traits = traits_of(cv)
    reads = traits.reads
    if traits.takes_dates_as_groups and times is None:
        reads |= {"groups"}
    given = {"groups": groups, "times": times, **others}
    return {k: value for k, value in given.items() if k in reads and value is not None}


def _named_by(split: Any) -> frozenset[str]:
    """Return the per-row arguments of a method; ``**kwargs`` is taken for groups."""
    parameters = inspect.signature(split).parameters.values()
    names = {"groups" if p.kind is p.VAR_KEYWORD else p.name for p in parameters}
    return _PER_ROW_ARGUMENTS & names
