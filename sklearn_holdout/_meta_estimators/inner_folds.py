"""The folds inside a model keep the outer design's groups and times apart."""

from collections.abc import Iterable, Iterator, Mapping
from copy import deepcopy
from dataclasses import replace
from numbers import Integral, Real
from typing import Any, ClassVar

import numpy as np
from sklearn.base import is_classifier
from sklearn.model_selection import BaseCrossValidator
from sklearn.utils.multiclass import type_of_target
from sklearn.utils.validation import has_fit_parameter

from .._data import Seed, brief, encode_times, take_rows
from .._splitters import (
    GroupHoldout,
    Holdout,
    StratifiedGroupHoldout,
    StratifiedHoldout,
    TimeSeriesSplit,
    default_splitter,
)
from .._splitters.codes import Split
from .._splitters.leakage import find_leaks
from .._splitters.splits import DEFAULT_FOLDS, Splits
from .._splitters.traits import split_keywords
from .kinds import Folds, folds_of, is_instance, stops_early
from .metadata import RowMetadata
from .parts import Part, walk


class InnerSplits(BaseCrossValidator):
    """Splits drawn for the rows of one fit, which stand in for ``cv`` while it lasts.

    Attributes
    ----------
    splits : list of (train, test)
        Positions among the rows of that fit.
    groups, times : array-like of shape (n_samples,) or None
        Those rows' groups and times.
    """

    # Whatever the user routes to the splitter that this replaces still has a taker.
    __metadata_request__split: ClassVar = dict.fromkeys(
        ("groups", "times", "label_end"), True
    )

    def __init__(self, splits: list[Split], groups: Any, times: Any) -> None:
        self.splits = splits
        self.groups = groups
        self.times = times

    def split(
        self,
        X: Any = None,
        y: Any = None,
        groups: Any = None,
        times: Any = None,
        label_end: Any = None,
    ) -> Iterator[Split]:
        return iter(self.splits)

    def get_n_splits(
        self,
        X: Any = None,
        y: Any = None,
        groups: Any = None,
        times: Any = None,
        label_end: Any = None,
    ) -> int:
        return len(self.splits)


def has_inner_folds(estimator: Any) -> bool:
    """Tell whether a model holds rows out while it is fitted, at any depth."""
    return bool(_parts_with_folds(estimator))


def can_follow_design(estimator: Any, metadata: RowMetadata) -> bool:
    """Tell whether the groups or times decide any inner folds, at any depth."""
    return metadata.has_design and any(
        not part.hidden_by and followed_design(part.estimator, metadata).has_design
        for part in _parts_with_folds(estimator)
    )


def followed_design(holder: Any, metadata: RowMetadata) -> RowMetadata:
    """Return those of the groups and times that the holder's own folds can follow."""
    folds, cv = folds_of(holder), getattr(holder, "cv", None)
    is_listed = not (cv is None or isinstance(cv, Real) or hasattr(cv, "split"))
    if folds in (Folds.NONE, Folds.FIXED) or is_listed:
        return RowMetadata()
    return replace(metadata, times=None) if folds is Folds.PARTITION else metadata


def check_inner_folds(estimator: Any, y: Any, metadata: RowMetadata) -> list[str]:
    """Refuse a splitter that contradicts the design, and say which folds ignore it."""
    parts = _parts_with_folds(estimator, len(metadata.positions))
    notes = (_check_part(part, y, metadata) for part in parts)
    return list(dict.fromkeys(note for note in notes if note))


def draw_inner_splits(
    holder: Any, X: Any, y: Any, design: RowMetadata, params: Mapping[str, Any]
) -> Any:
    """Draw the splits that the holder's ``cv`` asks for, within the outer design.

    Groups and times among ``params`` were addressed to its splitter, and come first.
    Rows of a single group are split as if they had none.
    """
    cv = holder.cv
    if hasattr(cv, "split"):
        groups = params.get("groups", design.groups)
        times = params.get("times", design.times)
        if design.label_end is not None:  # It is in the terms of our own times.
            times = design.times
        keywords = split_keywords(cv, groups, times, label_end=design.label_end)
    else:
        if design.groups is not None and _count_groups(design) == 1:
            design = replace(design, groups=None)
        if not design.has_design:
            return cv
        cv, groups = _default_splitter(holder, y, design), design.groups
        if groups is not None and design.times is None:
            groups = design.group_labels.codes  # These folds do not depend on names.
        keywords = split_keywords(cv, groups, design.times)
    splits = list(cv.split(X, y, **keywords))
    if cv is holder.cv and not design.is_inferred:
        _refuse(holder, _find_leak(splits, design))
    if design.times is not None and design.label_end is not None:
        splits = _purge(holder, splits, design)
    return InnerSplits(splits, design.groups, design.times)


def holdout_splitter(
    size: float, design: RowMetadata, *, stratify: bool, random_state: Seed
) -> BaseCrossValidator:
    """Return a splitter that holds out one part of the rows, within the design."""
    if design.times is not None:
        return TimeSeriesSplit(1, test_size=size, new_groups=design.groups is not None)
    if design.groups is not None:
        splitter = StratifiedGroupHoldout if stratify else GroupHoldout
        return splitter(size, random_state=random_state)
    return (StratifiedHoldout if stratify else Holdout)(size, random_state=random_state)


def _parts_with_folds(estimator: Any, n_rows: int = 0) -> list[Part]:
    return [
        part
        for part in walk(estimator)
        if folds_of(part.estimator, n_rows) is not Folds.NONE and not part.is_default
    ]


def _default_splitter(holder: Any, y: Any, design: RowMetadata) -> BaseCrossValidator:
    """Return the splitter for a ``cv`` that is None, a number of folds or a share."""
    if is_instance(holder, "TargetEncoder"):
        has_classes = holder.target_type != "continuous"
    else:
        model = getattr(holder, "estimator", None)
        has_classes = is_classifier(holder if model is None else model)
    stratify = (
        has_classes and y is not None and type_of_target(y) in ("binary", "multiclass")
    )
    cv = DEFAULT_FOLDS if holder.cv is None else holder.cv
    if not isinstance(cv, Integral):
        seed = getattr(holder, "random_state", None)
        return holdout_splitter(cv, design, stratify=stratify, random_state=seed)
    n_splits = int(cv)
    if design.groups is not None:
        n_splits = min(n_splits, max(2, _count_groups(design)))
    if design.times is not None:
        n_times = len(encode_times(design.times, "times").values)
        n_splits = min(n_splits, max(1, n_times - 1))
    return default_splitter(
        n_splits,
        stratify=stratify,
        grouped=design.groups is not None,
        timed=design.times is not None,
        quiet=True,
    )


def _purge(holder: Any, splits: list[Split], design: RowMetadata) -> list[Split]:
    """Drop the past rows whose labels reach into a test set, and splits left bare."""
    purged = []
    for train, test in splits:
        start = design.times[test].min()
        is_late = (design.times[train] < start) & (design.label_end[train] >= start)
        if not is_late.all():
            purged.append((np.asarray(train)[~is_late], test))
    if not purged:
        raise ValueError(
            f"label_end leaves the inner folds of {type(holder).__name__} nothing to "
            f"train on, out of {len(design.times):,} rows. Start the outer windows "
            "later, or give it more folds."
        )
    return purged


def _count_groups(design: RowMetadata) -> int:
    return len(design.group_labels.values)


def _check_part(part: Part, y: Any, metadata: RowMetadata) -> str | None:
    """Return a note if the design cannot reach this part's own folds."""
    holder = part.estimator
    folds, design = folds_of(holder), followed_design(holder, metadata)
    cv = getattr(holder, "cv", None)
    ignored = [n for n in ("groups", "times") if getattr(metadata, n) is not None]
    if part.hidden_by:
        reason = f"{part.hidden_by} hides which rows it is fitted on"
    elif stops_early(holder, len(metadata.positions)):
        reason = "it stops early on random rows"
        if has_fit_parameter(holder, "X_val"):
            reason += " (WithValidation would follow them)"
    elif folds is Folds.FIXED:
        reason = "it chooses the rows to hold out by itself"
    elif folds is Folds.PARTITION and metadata.times is not None:
        ignored = ["times"] if design.has_design else ignored
        reason = "it predicts every row, which forward folds cannot"
    elif not design.has_design:
        reason = "its cv is a fixed list of splits"
    elif design.groups is not None and _count_groups(design) <= 2:
        ignored, reason = ["groups"], "there are too few groups to form them"
    elif hasattr(cv, "split") and (leak := _try_splitter(cv, y, design)):
        if not metadata.is_inferred:
            _refuse(holder, leak)
        reason = f"its cv is {type(cv).__name__}"
    else:
        return None
    return (
        f"the inner folds of {type(holder).__name__} ignore the "
        f"{' and '.join(ignored)}, as {reason}; that can cost the model some skill, "
        "but does not inflate its score"
    )


def _try_splitter(cv: Any, y: Any, design: RowMetadata) -> str | None:
    """Before any fit, find how a splitter leaks what it does not read."""
    read = split_keywords(cv, design.groups, design.times)
    if all(n in read or getattr(design, n) is None for n in ("groups", "times")):
        return None
    rows = design.positions
    if design.times is not None:  # Forward folds hand over their rows in time order.
        rows = np.argsort(encode_times(design.times, "times").codes, kind="stable")
    design = design.take(rows)
    keywords = split_keywords(cv, design.groups, design.times)
    splits = deepcopy(cv).split(rows[:, None], take_rows(y, rows), **keywords)
    return _find_leak(splits, design)


def _find_leak(splits: Iterable[Split], design: RowMetadata) -> str | None:
    groups = None if design.groups is None else design.group_labels
    times = None if design.times is None else encode_times(design.times, "times")
    leaks = find_leaks(Splits.from_splits(splits, len(design.positions)), groups, times)
    if groups is not None and "groups" in leaks:
        shared = groups.values[leaks["groups"].culprits[0]]
        return f"has group {brief(shared)} on both sides"
    return "trains on rows that are not in the past" if "future" in leaks else None


def _refuse(holder: Any, leak: str | None) -> None:
    if leak:
        raise ValueError(
            f"The cv of {type(holder).__name__} must follow the groups and times "
            f"given; got {type(holder.cv).__name__}, which {leak}. Give it a number of "
            "folds, or a splitter that reads them, such as GroupKFold or "
            "sklearn_holdout.TimeSeriesSplit."
        )
