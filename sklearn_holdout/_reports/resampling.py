"""A report's splits: drawn once, refused if they leak, and put into words."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from .._data import FloatArray, Labels, Seed
from .._data.target import Target
from .._inference import Design
from .._metrics import naive_forecasts
from .._splitters.splits import Splits
from .._splitters.timeline import align_label_ends
from .._splitters.traits import traits_of
from .claim import Claim
from .design import (
    ClassShift,
    claim_of,
    describe_design,
    describe_untrained_classes,
    draw_design,
    is_prefit,
)


@dataclass(frozen=True)
class Resampling:
    """The splits that all models of a report share.

    Attributes
    ----------
    splits : Splits
        The train and test rows.
    design : Design
        How the held-out predictions depend on each other.
    description : str
        The report's title, less the model.
    groups, times : Labels or None
        What the splits keep apart. Copied rows count as a group, and the order of the
        rows as times where a forward splitter has no others.
    label_end : ndarray of shape (n_rows,) or None
        Where each row's label ends, among the values of ``times``.
    claim : Claim
        What the intervals of a model that is fitted on these splits are true of.
    notes : tuple of str
        Clauses about the data and the splits, for the report to show.
    class_shift : ClassShift or None
        Set if the test sets differ in their classes enough to move a score.
    untrained_classes : str or None
        A clause that names the classes that some train set lacks.
    """

    splits: Splits
    design: Design
    description: str
    groups: Labels | None
    times: Labels | None
    label_end: np.ndarray | None
    claim: Claim
    notes: tuple[str, ...]
    class_shift: ClassShift | None
    untrained_classes: str | None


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
    for_differences: bool = False,
) -> Resampling:
    """Draw the splits, and refuse those that contradict ``groups`` or ``times``."""
    classes = None if target.classes is None else Labels(target.truth, target.classes)
    per_row = {"groups": groups, "times": times, **split_params}
    drawn = draw_design(
        cv,
        X,
        target.y,
        targets=target.truth,
        classes=classes,
        stratify=target.kind != "regression",
        per_row=per_row,
        shuffle=True,
        random_state=random_state,
        for_differences=for_differences,
    )
    if not is_prefit(cv):
        drawn = replace(drawn, splits=_with_rows_to_test(drawn.splits))
    for finding in drawn.findings:
        if finding.effect == "error":
            raise ValueError(finding.message)
    splits, dependence = drawn.splits, drawn.dependence
    if weights is not None and not weights[splits.test_rows].any():
        raise ValueError("sample_weight is 0 in every test row. Give some a weight.")
    groups, times = dependence.clusters, dependence.times
    if drawn.goes_forward and times is None:
        times = Labels(np.arange(splits.n_rows), np.arange(splits.n_rows))
    design = Design.of(
        splits,
        weights=weights,
        groups=None if groups is None else groups.codes,
        times=None if times is None else times.codes,
        is_rebalanced=traits_of(cv).is_rebalanced,
    )
    if times is not None:
        forecasts = naive_forecasts(target, splits, times.codes, weights)
        design = replace(design, forecasts=forecasts)
    notes = [each.message for each in drawn.findings if each.effect == "note"]
    class_shift = untrained = None
    if classes is not None and not is_prefit(cv):
        if times is None and not design.is_rebalanced:
            class_shift = ClassShift.of(splits, classes, groups)
        if untrained := describe_untrained_classes(splits, classes):
            notes.append(untrained)
    return Resampling(
        splits,
        design,
        describe_design(drawn, design),
        groups,
        times,
        times and align_label_ends(X, per_row, drawn.splitter),
        claim_of(drawn),
        tuple(notes),
        class_shift,
        untrained,
    )


def _with_rows_to_test(splits: Splits) -> Splits:
    """Pass over the splits that test nothing."""
    if not splits.test_sizes.any() or not splits.train_sizes.all():
        raise ValueError(
            "cv must give rows to train on and rows to test; got a side with none. "
            'To score a fitted model, pass cv="prefit".'
        )
    if splits.test_sizes.all():
        return splits
    return splits.subset(np.flatnonzero(splits.test_sizes).tolist())
