"""A report's estimators become candidates for the engine."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from operator import itemgetter
from typing import Any

import numpy as np

from .._data import FloatArray, IntArray, brief, brief_list, take_rows
from .._data.target import Target
from .._engine import Candidate, take_inputs
from .._meta_estimators import (
    RowMetadata,
    bind_metadata,
    frozen_parts,
    is_wholly_frozen,
    select_fitted_columns,
)
from .._metrics import LABELS, SCORES, Scoring
from .estimators import FixedRule
from .resampling import Resampling

# Beyond this many, probabilities of several classes are kept only for a metric.
_MOST_UNASKED_SCORES = 10**8


@dataclass(frozen=True)
class Setting:
    """What all the models of one report are measured on.

    Attributes
    ----------
    X : array-like of shape (n_samples, n_features)
        The data, in a container that can be indexed by row.
    target : Target
        ``y``, checked and encoded.
    resampling : Resampling
        The splits, the groups and times that they keep apart, and the claim.
    scoring : Scoring
        The metrics to report.
    weights : ndarray of shape (n_samples,) or None
        Each row's weight in the fits and the scores.
    fit_params : mapping
        The user's keywords for ``fit``.
    prefit : bool
        Whether the models are scored as they are, on all rows.
    has_given_design : bool
        Whether the user passed groups or times, which inner splitters must then follow.
    keeps_estimators : bool
        Whether each split's fitted model is returned.
    """

    X: Any
    target: Target
    resampling: Resampling
    scoring: Scoring
    weights: FloatArray | None
    fit_params: Mapping[str, Any]
    prefit: bool
    has_given_design: bool
    keeps_estimators: bool

    @cached_property
    def row_metadata(self) -> RowMetadata:
        """The design's groups and times, and the weights, for the models' parts."""
        groups, times = (
            None if column is None else column.values[column.codes]
            for column in (self.resampling.groups, self.resampling.times)
        )
        is_inferred, label_end = not self.has_given_design, self.resampling.label_end
        return RowMetadata(groups, times, self.weights, is_inferred, label_end)


def make_candidate(estimator: Any, setting: Setting) -> tuple[Candidate, list[str]]:
    """Return what the engine is to do with an estimator, and notes for the report."""
    params, notes = dict(setting.fit_params), []
    if not hasattr(estimator, "fit"):
        estimator, params = FixedRule(estimator), {}
    elif setting.prefit:
        notes += _note_unknown_labels(estimator, setting.target)
    elif is_wholly_frozen(estimator) and frozen_parts(estimator):
        estimator, params = _with_fitted_columns(estimator, setting.X), {}
    else:
        estimator, params, notes = bind_metadata(
            estimator, setting.target.y, setting.row_metadata, params
        )
    scorers = setting.scoring.by_name
    # Ending on "predict", which is called anyway, lets a model lack the others.
    methods = dict.fromkeys(
        (*_order_methods(each.methods, setting), *LABELS) for each in scorers.values()
    )
    functions = {k: each.function for k, each in scorers.items() if each.needs_model}
    inspector = _Inspector(
        functions, setting.X, setting.target.y, setting.weights, setting.prefit
    )
    target, n_predictions = setting.target, len(setting.resampling.design.rows)
    is_affordable = n_predictions * (target.n_classes - 2) <= _MOST_UNASKED_SCORES
    return Candidate(
        estimator,
        (LABELS, *methods),
        params,
        inspector if functions else None,
        keep_estimator=setting.keeps_estimators,
        wants_probabilities=target.kind != "regression" and is_affordable,
    ), notes


def _with_fitted_columns(frozen: Any, X: Any) -> Any:
    """Give a frozen model its own columns, as a prefit one gets them."""
    if (selected := select_fitted_columns(frozen, X)) is X:
        return frozen
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import FunctionTransformer

    select = FunctionTransformer(itemgetter(list(selected.columns)))
    return make_pipeline(select, frozen)


def _note_unknown_labels(estimator: Any, target: Target) -> list[str]:
    if target.classes is None or not hasattr(estimator, "classes_"):
        return []
    known = set(np.ravel(estimator.classes_).tolist())
    present = target.classes[np.flatnonzero(np.bincount(target.truth))].tolist()
    if unknown := [label for label in present if label not in known]:
        return [
            f"it was fitted without {brief_list(unknown)}, so those rows are errors"
        ]
    return []


def _order_methods(methods: tuple[str, ...], setting: Setting) -> tuple[str, ...]:
    """Put probabilities first if a fit may lack a class: only they can be padded."""
    target, splits = setting.target, setting.resampling.splits
    if methods != SCORES or target.kind != "multiclass" or setting.prefit:
        return methods
    counts = np.bincount(target.truth, minlength=target.n_classes)
    if splits.is_leave_one_out:
        return methods if counts.min() > 1 else methods[::-1]
    trains = (target.truth[train] for train, _ in splits)
    is_whole = all(np.bincount(y, minlength=len(counts)).all() for y in trains)
    return methods if is_whole else methods[::-1]


@dataclass(frozen=True)
class _Inspector:
    """Calls the scorers that need a fitted model, in the worker that fitted it."""

    scorers: Mapping[str, Any]
    X: Any
    y: np.ndarray
    weights: FloatArray | None
    prefit: bool

    def __call__(
        self, estimator: Any, train: IntArray, test: IntArray
    ) -> dict[str, float]:
        keywords = {} if self.weights is None else {"sample_weight": self.weights[test]}
        scores = {}
        for name, scorer in self.scorers.items():
            if self.prefit:
                X = take_rows(select_fitted_columns(estimator, self.X), test)
            else:
                X = take_inputs(estimator, self.X, test, train)
            score = scorer(estimator, X, self.y[test], **keywords)
            if np.ndim(score) or np.asarray(score).dtype.kind not in "biuf":
                raise TypeError(
                    f"The scorer {name!r} must return one number; got {brief(score)}. "
                    "For several metrics, pass a dict of scorers."
                )
            scores[name] = float(score)
        return scores
