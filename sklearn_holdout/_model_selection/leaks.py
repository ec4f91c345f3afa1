"""The groups and times that a call's splits must keep apart."""

from collections.abc import Callable, Mapping
from copy import deepcopy
from functools import partial
from typing import Any

import numpy as np

from .._data import Labels, encode_labels, encode_times, find_times
from .._data.rows import is_per_row
from .._meta_estimators import RowMetadata, has_inner_folds
from .._meta_estimators.weights import is_routing
from .._splitters.leakage import explain_future_leak, explain_group_leak, find_leaks
from .._splitters.splits import Splits, draw_splits, is_fold_count
from .._splitters.timeline import align_label_ends
from .._splitters.traits import traits_of


def find_in_params(
    params: Mapping[str, Any], estimator: Any, cv: Any, n_rows: int
) -> dict[str, Any]:
    """Return the groups and times in ``params`` that the outer folds must respect.

    Those meant for inner folds count. Other models may mean something else by them,
    such as random effects or survival times, so there they only shape default folds.
    """
    found = {
        name: value
        for key, value in params.items()
        if (name := key.rpartition("__")[2]) in ("groups", "times")
        and is_per_row(value, n_rows)
    }
    if not found or has_inner_folds(estimator):
        return found
    if not is_routing():
        found.pop("times", None)
    return found if is_fold_count(cv) else {}


def kept_apart(
    splits: Splits,
    cv: Any,
    X: Any,
    y: Any,
    given: Mapping[str, Any],
    split_params: Mapping[str, Any],
) -> RowMetadata:
    """Return the groups and times that the splits keep apart, and refuse a leak.

    ``given`` has the call's groups and times, and ``split_params`` what ``cv`` got.
    """
    traits, n_rows = traits_of(cv), splits.n_rows
    groups, times = given.get("groups"), given.get("times")
    is_inferred = groups is None and times is None
    if times is not None:
        times = encode_times(times, "times", n_rows)
        _refuse_future(splits, times)
    elif traits.takes_dates_as_groups:
        times, groups, is_inferred = find_times(X, groups, None, n_rows), None, True
    elif "times" in traits.reads and traits.goes_forward:
        times = find_times(X, None, None, n_rows)
    if times is None and traits.goes_forward:
        times = Labels(np.arange(n_rows), np.arange(n_rows))
    if groups is not None and "groups" in traits.reads and not traits.keeps_groups:
        draw = partial(draw_splits, X=X, y=y, **split_params)
        groups = _if_kept_whole(splits, cv, groups, draw, is_forward=times is not None)
    elif groups is not None:
        groups = encode_labels(groups, "groups", n_rows)
        if traits.goes_forward and len(groups.values) == 1:
            groups = None
        elif not traits.keeps_groups:
            _refuse_shared_groups(splits, groups, is_forward=times is not None)
    groups, times = (each and each.values[each.codes] for each in (groups, times))
    label_end = None if times is None else align_label_ends(X, given, cv)
    return RowMetadata(groups, times, is_inferred=is_inferred, label_end=label_end)


def _if_kept_whole(
    splits: Splits,
    cv: Any,
    groups: Any,
    draw: Callable[..., Splits],
    *,
    is_forward: bool,
) -> Labels | None:
    """A user's splitter may give ``groups`` another meaning, and any other form."""
    try:
        labels = encode_labels(groups, "groups", splits.n_rows)
    except (TypeError, ValueError):
        return None
    if "groups" not in find_leaks(splits, labels):
        return labels
    if len(labels.values) > 1 and _ignores_groups(cv, labels, draw):
        _refuse_shared_groups(splits, labels, is_forward=is_forward)
    return None


def _ignores_groups(cv: Any, groups: Labels, draw: Callable[..., Splits]) -> bool:
    """Tell whether a splitter draws the same splits if the groups are shuffled."""
    drawn, global_state = [], np.random.get_state()  # noqa: NPY002
    for codes in (groups.codes, np.random.default_rng(0).permutation(groups.codes)):
        try:
            drawn.append(draw(deepcopy(cv), groups=groups.values[codes]))
        except Exception:  # Whatever it raises, it has looked at them.
            return False
        finally:
            np.random.set_state(global_state)  # noqa: NPY002
    first, second = ([rows.tobytes() for s in each for rows in s] for each in drawn)
    return first == second


def _refuse_future(splits: Splits, times: Labels) -> None:
    if leak := find_leaks(splits, times=times).get("future"):
        remedy = "Leave cv out, or use sklearn_holdout.TimeSeriesSplit."
        raise ValueError(f"{explain_future_leak(leak)} {remedy}")


def _refuse_shared_groups(splits: Splits, groups: Labels, *, is_forward: bool) -> None:
    if leak := find_leaks(splits, groups).get("groups"):
        remedy = (
            "For new groups at later times, use TimeSeriesSplit(new_groups=True). For "
            "the same groups at later times, leave groups out."
            if is_forward
            else "For new groups, leave cv out or use a splitter with Group in its "
            "name. For new rows of the same groups, leave groups out."
        )
        raise ValueError(f"{explain_group_leak(leak, groups)} {remedy}")
