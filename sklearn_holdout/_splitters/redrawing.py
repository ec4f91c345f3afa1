"""A splitter's splits for permutations of the target."""

from collections.abc import Callable, Mapping
from numbers import Integral
from typing import Any

import numpy as np
from sklearn import model_selection

from .._data import IntArray, Labels, as_random_state, take_rows
from .by_class import ClassRows
from .holdout import GroupHoldout, Holdout
from .kfold import GroupKFold, KFold, StratifiedKFold
from .leave_one_out import LeaveOneGroupOut
from .splits import Splits, draw_splits
from .time_series import TimeSeriesSplit
from .traits import traits_of

_IGNORING_TARGET = {
    GroupHoldout,
    GroupKFold,
    Holdout,
    KFold,
    LeaveOneGroupOut,
    TimeSeriesSplit,
    model_selection.GroupKFold,
    model_selection.GroupShuffleSplit,
    model_selection.KFold,
    model_selection.LeaveOneGroupOut,
    model_selection.LeaveOneOut,
    model_selection.LeavePGroupsOut,
    model_selection.LeavePOut,
    model_selection.PredefinedSplit,
    model_selection.RepeatedKFold,
    model_selection.ShuffleSplit,
    model_selection.TimeSeriesSplit,
}


def has_fixed_splits(cv: Any) -> bool:
    """Tell whether ``cv`` is known to give the same splits again, whatever ``y``."""
    is_random = getattr(cv, "shuffle", hasattr(cv, "random_state"))
    return not hasattr(cv, "split") or (
        type(cv) in _IGNORING_TARGET
        and not traits_of(cv).is_rebalanced
        and (not is_random or isinstance(cv.random_state, Integral))
    )


def redrawing(
    cv: Any, X: Any, y: Any, labels: Labels | None, params: Mapping[str, Any]
) -> Callable[[IntArray], Splits]:
    """Return a function from an order of the rows to the splits for ``y[order]``.

    ``labels`` are the classes of ``y``, if it has any. They spare plain stratified
    folds from checking and encoding each permutation.
    """
    if (
        type(cv) not in (StratifiedKFold, model_selection.StratifiedKFold)
        or labels is None
        or any(value is not None for value in params.values())
        or cv.get_n_splits() != cv.n_splits
        or np.bincount(labels.codes).min() < cv.n_splits
    ):
        return lambda order: draw_splits(cv, X, take_rows(y, order), **params)

    def draw(order: IntArray) -> Splits:
        rng = as_random_state(cv.random_state) if cv.shuffle else None
        rows = ClassRows(Labels(labels.codes[order], labels.values))
        folds = rows.folds(cv.n_splits, rng)
        bounds = np.append(0, np.bincount(folds).cumsum())
        trains: list[Any] = [(folds != k).nonzero()[0] for k in range(cv.n_splits)]
        return Splits(len(order), folds.argsort(kind="stable"), bounds, trains)

    return draw
