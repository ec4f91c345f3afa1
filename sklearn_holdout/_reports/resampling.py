"""Which rows are held out: the design that ``cv``, ``groups`` and ``times`` ask for."""

import warnings
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from numbers import Integral
from typing import Any

import numpy as np
from sklearn import model_selection

from .._data import FloatArray, Labels, Seed, brief, check_count, count_rows
from .._data.limits import check_class_counts, check_splits
from .._data.target import Target
from .._inference import Design
from .._splitters import (
    LeaveOneOut,
    MissingClassWarning,
    TimeSeriesSplit,
    default_splitter,
)
from .._splitters.leakage import (
    as_positions,
    future_rows,
    read_groups_and_times,
    shared_groups,
    shared_rows,
    split_keywords,
)
from .._splitters.splits import (
    Splits,
    count_splits,
    draw_splits,
    is_plain_leave_one_out,
)
from .claim import Claim

_FOLDS = _REPEATS = 5


@dataclass(frozen=True)
class Resampling:
    """Splits that were drawn once and checked, and what they keep apart."""

    folds: Splits
    design: Design
    description: str
    groups: Labels | None
    times: Labels | None
    claim: Claim


def is_prefit(cv: Any) -> bool:
    """Check the kind of ``cv``, and tell whether models are scored as they are."""
    if isinstance(cv, str) and cv == "prefit":
        return True
    is_usable = cv is None or isinstance(cv, Integral) or hasattr(cv, "split")
    if isinstance(cv, str | type) or not (is_usable or np.iterable(cv)):
        raise TypeError(
            'cv must be None, a number of folds, a splitter, "prefit" or an iterable '
            f"of (train, test); got {brief(cv)}. For one holdout, try Holdout(0.25)."
        )
    return False


def resample(
    cv: Any,
    X: Any,
    target: Target,
    *,
    groups: Any,
    times: Any,
    weights: FloatArray | None,
    split_params: Mapping[str, Any],
    random_state: Seed,
) -> Resampling:
    """Draw the splits, and refuse those that leak."""
    n_rows = count_rows(X)
    given = {"groups": groups, "times": times}
    groups, times = read_groups_and_times(cv, X, groups, times)
    if is_prefit(cv):
        rows = np.arange(n_rows)
        folds = Splits(n_rows, rows, np.array([0, n_rows]), [rows[:0]])
    else:
        with warnings.catch_warnings():
            if cv is None or isinstance(cv, Integral):
                cv = _own_splitter(cv, target, groups, times, random_state)
                # Predictions are pooled, so a test fold need not hold every class.
                warnings.simplefilter("ignore", MissingClassWarning)
            folds = _draw(cv, X, target, given, split_params)
        _refuse_leaks(folds, groups, times)
    is_forward = isinstance(cv, TimeSeriesSplit | model_selection.TimeSeriesSplit)
    if times is None and is_forward:
        times = Labels(np.arange(n_rows), np.arange(n_rows))
    if weights is not None and not weights[folds.test_rows].any():
        raise ValueError("sample_weight is 0 in every test row. Give some a weight.")
    design = Design.of(
        folds,
        weights=weights,
        groups=None if groups is None else groups.codes,
        times=None if times is None else times.codes,
        is_rebalanced=isinstance(cv, LeaveOneOut) and cv.rebalance,
    )
    claim = Claim() if folds.n_splits == 1 else Claim("the model refitted on all rows")
    check_class_counts(len(design.repeat_of_segment), target.n_classes)
    rows_text = _describe_rows(n_rows, groups)
    splits_text = _describe_splits(folds, design, is_timed=times is not None)
    return Resampling(
        folds, design, f"{rows_text}, {splits_text}", groups, times, claim
    )


def _own_splitter(
    cv: Any, target: Target, groups: Labels | None, times: Labels | None, seed: Seed
) -> Any:
    n_units = len(target.truth if groups is None else groups.values)
    if cv is None and times is None and n_units <= _FOLDS:
        # Each is held out in turn, and a repeat would give the same folds.
        n_splits, n_repeats = max(2, n_units), 1
    elif cv is None:
        n_splits, n_repeats = _FOLDS, _REPEATS
    else:
        n_splits, n_repeats = check_count(cv, "cv", least=2), 1
    return default_splitter(
        n_splits,
        stratify=target.kind != "regression",
        grouped=groups is not None,
        timed=times is not None,
        n_repeats=n_repeats,
        shuffle=True,
        random_state=seed,
    )


def _draw(
    cv: Any, X: Any, target: Target, given: dict[str, Any], params: Mapping[str, Any]
) -> Splits:
    n_rows = len(target.truth)
    if hasattr(cv, "split"):
        keywords = split_keywords(cv, **given)
        if not is_plain_leave_one_out(cv):
            n_splits = count_splits(cv, X, target.y, keywords)
            check_splits(n_splits, n_rows, "draw")
        folds = draw_splits(cv, X, target.y, **keywords, **params)
    else:
        splits = ((as_positions(a, n_rows), as_positions(b, n_rows)) for a, b in cv)
        folds = Splits.from_splits(splits, n_rows)
    if not folds.test_sizes.any() or not folds.train_sizes.all():
        raise ValueError(
            "cv must give rows to train on and rows to test; got a side with none. "
            'To score a fitted model, pass cv="prefit".'
        )
    if folds.test_sizes.all():
        return folds
    tested = np.flatnonzero(folds.test_sizes).tolist()
    return Splits.from_splits(((folds.train(i), folds.test(i)) for i in tested), n_rows)


def _refuse_leaks(folds: Splits, groups: Labels | None, times: Labels | None) -> None:
    if groups is not None and len(groups.values) == folds.n_rows:
        groups = None
    splits: Iterable[int] = range(folds.n_splits)
    if folds.is_leave_one_out and times is None:
        if groups is None:
            return
        # Only a row that shares its group can leak, and the first such does.
        splits = [int((np.bincount(groups.codes) > 1)[groups.codes].argmax())]
    for split in splits:
        train, test = folds.train(split), folds.test(split)
        if times is not None:
            if len(late := future_rows(train, test, times.codes)):
                raise ValueError(
                    f"cv must train on the past, given times; split {split} has "
                    f"{len(late):,} train rows that do not precede its test rows. "
                    "Leave cv out, or use sklearn_holdout.TimeSeriesSplit."
                )
        elif groups is not None:
            if len(both := shared_groups(train, test, groups.codes)):
                raise ValueError(
                    f"cv must keep groups whole; split {split} has group "
                    f"{brief(groups.values[both[0]])} on both sides. Leave cv out, or "
                    "use a splitter with Group in its name."
                )
        elif len(both := shared_rows(train, test, folds.n_rows)):
            raise ValueError(
                f"cv must not test on train rows; split {split} has row {both[0]} on "
                "both sides. describe_splits shows what a splitter does."
            )


def _describe_rows(n_rows: int, groups: Labels | None) -> str:
    text = f"{n_rows:,} row{'s' * (n_rows != 1)}"
    if groups is None:
        return text
    return f"{text} in {len(groups.values):,} group{'s' * (len(groups.values) != 1)}"


def _describe_splits(folds: Splits, design: Design, *, is_timed: bool) -> str:
    n_splits, n_repeats = folds.n_splits, design.n_repeats
    if n_splits == 1 and not folds.train_sizes[0]:
        return "as a test set"
    if n_splits == 1:
        return f"{'the latest ' * is_timed}{len(design.rows):,} held out"
    if is_timed:
        return f"{n_splits:,} folds forward in time"
    if len(design.rows) != n_repeats * folds.n_rows:
        return f"{n_splits:,} holdouts"
    text = f"{n_splits // n_repeats:,}-fold cross-validation"
    if design.has_one_row_tests:
        text = "leave-one-out"
    return text if n_repeats == 1 else f"{text} repeated {n_repeats} times"
