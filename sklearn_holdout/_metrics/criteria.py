"""What ``scoring`` asks for, and how each kind of metric is measured."""

import inspect
from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass, replace
from difflib import get_close_matches
from typing import Any

import numpy as np
from sklearn.metrics import get_scorer, get_scorer_names

from .._data import FloatArray, brief, brief_list
from .._data.limits import why_too_many_scores
from .._data.target import Target
from .._inference import Design, Linear, Measurement
from . import (
    LABELS,
    Metric,
    OtherMetric,
    Outputs,
    RowScorer,
    RowScores,
    find_metric,
    is_ranking,
    natural_name,
    response_methods,
)
from .halves import measure_by_halves
from .influence import measure, measure_columns, measure_mean
from .suitability import DEFAULTS, check_suits, is_metric_of_numbers

POOLED_RANKS = (
    "it compares rows within a fold, and these folds have one row. Use "
    "LeaveOneOut(rebalance=True), whose scores can be pooled, or k folds"
)


@dataclass(frozen=True)
class Criterion(ABC):
    """A metric, and the model's methods that can serve it, the preferred first."""

    greater_is_better: bool
    methods: tuple[str, ...]

    @abstractmethod
    def measure(self, output: Any, target: Target, design: Design) -> Measurement:
        """Measure a model's held-out output."""


@dataclass(frozen=True)
class Tallied(Criterion):
    """A metric that is a function of sums over rows."""

    metric: Metric

    def measure(self, output: Any, target: Target, design: Design) -> Measurement:
        truth = target.truth[design.rows]
        if target.kind == "regression":
            truth, output = self._check_numbers(truth, output, design)
        if truth.ndim == 1:
            outputs = Outputs.of(
                design,
                truth,
                output,
                n_classes=target.n_classes,
                positive=target.positive,
                costs=target.costs,
            )
            return measure(self.metric, outputs, design)
        if self.metric.name in ("accuracy", "error_rate"):
            # As in scikit-learn, a row is right if all its labels are.
            is_right = (truth == output).all(axis=1)
            return measure(
                self.metric,
                Outputs.of(design, np.ones_like(is_right), is_right),
                design,
            )
        columns = (
            Outputs.of(design, *column, n_classes=2)
            for column in zip(truth.T, output.T, strict=True)
        )
        return measure_columns(self.metric, columns, design)

    def _check_numbers(
        self, truth: FloatArray, output: FloatArray, design: Design
    ) -> tuple[FloatArray, FloatArray]:
        if design.weights is not None and not design.weights.all():
            # A row of weight 0 may hold a placeholder, which would swamp the sums.
            sources = np.arange(len(truth))
            sources[design.weights == 0] = design.weights.argmax()
            truth, output = truth[sources], output[sources]
        if "squared_log" in self.metric.name:
            # Else the mean would skip just those repeats and columns that are worst.
            for side, values in (("y", truth), ("predictions", output)):
                if (least := values.min()) <= -1:
                    raise ValueError(f"it needs {side} above -1; got {least:.3g}")
        return truth, output


@dataclass(frozen=True)
class Resampled(Criterion):
    """Any other named metric of predictions."""

    metric: OtherMetric

    def measure(self, output: Any, target: Target, design: Design) -> Measurement:
        return measure_by_halves(self.metric, target.truth[design.rows], output, design)


@dataclass(frozen=True)
class OnNumericLabels(Criterion):
    """A regression metric of classes that are numbers."""

    criterion: Criterion

    def measure(self, output: Any, target: Target, design: Design) -> Measurement:
        assert target.classes is not None
        numbers = target.classes.astype(np.float64)
        return self.criterion.measure(numbers[output], _as_numbers(target), design)


@dataclass(frozen=True)
class RowScored(Criterion):
    """A scorer that gives each prediction a score."""

    row_scores: RowScores

    def measure(self, output: Any, target: Target, design: Design) -> Measurement:
        labels = output if target.classes is None else target.classes[output]
        return measure_mean(self.row_scores(design.rows, labels), Linear(), design)


@dataclass(frozen=True)
class Opaque(Criterion):
    """A scorer that is called on each fitted model; its output is those scores."""

    scorer: Any

    def measure(self, output: Any, target: Target, design: Design) -> Measurement:
        return Measurement.of_fold_scores(design, output)


@dataclass(frozen=True)
class Criteria:
    """The criteria by name. Only defaults may be left out, each with its reason."""

    by_name: Mapping[str, Criterion]
    are_defaults: bool
    left_out: Mapping[str, str]


def read_scoring(
    scoring: Any, X: Any, target: Target, design: Design, *, weighted: bool
) -> Criteria:
    """Check ``scoring`` against the target and the design, before any fit."""
    by_name, left_out = {}, {}
    for key, given in _name_each(scoring, target).items():
        if not isinstance(given, str):
            by_name[key] = _of_scorer(key, given, X, target, design, weighted)
            continue
        name = natural_name(given)
        if response_methods(name) is None:
            scorer = get_scorer(_known_name(given))
            by_name[key] = _of_scorer(key, scorer, X, target, design, weighted)
        elif not (obstacle := _obstacle(name, target, design)):
            by_name[key] = named_criterion(name, target, weighted=weighted)
        elif scoring is None:
            left_out[key] = obstacle
        else:
            raise ValueError(f"scoring={name!r} cannot be computed: {obstacle}.")
    return Criteria(by_name, scoring is None, left_out)


def _obstacle(name: str, target: Target, design: Design) -> str | None:
    """Return why no model could supply this metric on these folds, if so."""
    if is_ranking(name) and design.has_one_row_tests and not design.is_rebalanced:
        return POOLED_RANKS
    if response_methods(name) == LABELS:
        return None
    return why_too_many_scores(len(design.rows), target.n_classes)


def named_criterion(name: str, target: Target, *, weighted: bool = False) -> Criterion:
    """Return the criterion for a metric of predictions, by its natural name."""
    check_suits(name, target, weighted=weighted)
    if target.classes is not None and is_metric_of_numbers(name):
        inner = named_criterion(name, _as_numbers(target))
        return OnNumericLabels(inner.greater_is_better, LABELS, inner)
    methods = response_methods(name) or LABELS
    metric = find_metric(name, classifier=target.kind != "regression")
    if target.kind == "multilabel" and name not in ("accuracy", "error_rate"):
        is_mean = name.endswith("_macro") or name == "roc_auc"
        by_column = find_metric(name.removesuffix("_macro"), classifier=True)
        metric = by_column if is_mean else None
    if metric is not None:
        return Tallied(metric.greater_is_better, methods, metric)
    other = OtherMetric(name, target.n_classes)
    if target.kind == "binary":
        other = replace(other, positive=target.positive)
    return Resampled(other.greater_is_better, methods, other)


def asks_for_labels(scoring: Any) -> bool | None:
    """Tell whether the named metrics are of labels or of numbers; None if unclear."""
    if isinstance(scoring, Mapping):
        scoring = list(scoring.values())
    each = scoring if isinstance(scoring, list | tuple | set | frozenset) else [scoring]
    kinds = {
        not is_metric_of_numbers(natural_name(name))
        for name in each
        if isinstance(name, str) and response_methods(name)
    }
    return kinds.pop() if len(kinds) == 1 else None


def _as_numbers(target: Target) -> Target:
    return Target("regression", target.y, target.y.astype(np.float64))


def _name_each(scoring: Any, target: Target) -> dict[str, Any]:
    if scoring is None:
        scoring = ["cost"] * (target.costs is not None) + DEFAULTS[target.kind]
    if isinstance(scoring, Mapping):
        named = {str(key): given for key, given in scoring.items()}
    else:
        if isinstance(scoring, set | frozenset):
            scoring = sorted(scoring, key=_name_of)
        each = scoring if isinstance(scoring, list | tuple) else [scoring]
        named = {_name_of(given): given for given in each}
        if len(named) < len(each):
            raise ValueError(
                "scoring must not name a metric twice; got "
                f"{brief_list(list(map(_name_of, each)))}. Name them in a dict."
            )
    if not named:
        raise ValueError(f"scoring must name at least one metric; got {scoring}.")
    return named


def _name_of(given: Any) -> str:
    if isinstance(given, str):
        return natural_name(given)
    name = getattr(given, "__name__", "")
    return name if name.isidentifier() else "score"


def _known_name(name: str) -> str:
    known = get_scorer_names()
    for spelling in (name, f"neg_{name}"):
        if spelling in known:
            return spelling
    close = get_close_matches(natural_name(name), list(map(natural_name, known)), n=1)
    hint = f"Did you mean {close[0]!r}? " if close else ""
    raise ValueError(
        f"scoring must name a metric; got {brief(name)}. {hint}"
        "sklearn.metrics.get_scorer_names() lists the names."
    )


def _of_scorer(
    key: str, scorer: Any, X: Any, target: Target, design: Design, weighted: bool
) -> Criterion:
    module = getattr(scorer, "__module__", None) or ""
    is_metric = inspect.isfunction(scorer) and module.startswith("sklearn.metrics")
    if is_metric or not callable(scorer):
        raise TypeError(
            "scoring must be a name, a function of (estimator, X, y), or several; got "
            f"{brief(scorer)}. Wrap a function of (y_true, y_pred) in make_scorer."
        )
    if isinstance(scorer, RowScorer) and (
        row_scores := scorer.prepare_row_scores(X, target.y)
    ):
        return RowScored(True, LABELS, row_scores)
    if design.has_one_row_tests:
        raise ValueError(
            f"The scorer {key!r} would be averaged over folds of one row, which is "
            "wrong for most metrics. Name the metric, such as 'f1', or use k folds."
        )
    if weighted and not any(
        name == "sample_weight" or parameter.kind is parameter.VAR_KEYWORD
        for name, parameter in inspect.signature(scorer).parameters.items()
    ):
        raise TypeError(
            f"The scorer {key!r} must take sample_weight, as weights were given. Add "
            "that keyword to it."
        )
    return Opaque(True, (), scorer)
