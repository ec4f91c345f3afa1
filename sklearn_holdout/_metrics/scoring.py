"""What a report's ``scoring`` asks for, checked before any fit."""

import inspect
from collections.abc import Mapping
from dataclasses import dataclass
from difflib import get_close_matches
from typing import Any

import numpy as np
from sklearn.metrics import get_scorer, get_scorer_names

from .._data import brief, brief_list
from .._data.limits import why_too_many_scores
from .._data.target import Kind, Target
from .._inference import Design
from .catalogue import find_metrics, metric_names, natural_name
from .made_scorers import read_made_scorer
from .metric import LABELS, Metric
from .scorer import Scorer

POOLED_RANKS = (
    "it compares rows within a fold, and these folds have one row. Use "
    "LeaveOneOut(rebalance=True), whose scores can be pooled, or k folds"
)
_MACRO = ["accuracy", "error_rate", "precision_macro", "recall_macro", "f1_macro"]
_DEFAULTS: dict[Kind, list[str]] = {
    "binary": ["accuracy", "error_rate", "precision", "recall", "f1", "roc_auc"],
    "multiclass": [*_MACRO, "roc_auc_ovr"],
    "multilabel": [*_MACRO, "roc_auc"],
    "regression": [
        "root_mean_squared_error",
        "mean_squared_error",
        "mean_absolute_error",
        "r2",
    ],
}


@dataclass(frozen=True)
class Scoring:
    """A report's scorers.

    Attributes
    ----------
    by_name : mapping of str to Scorer
        The scorers, under the names that the report shows. The first ranks models.
    are_defaults : bool
        Whether the user named none, so that any may be left out.
    left_out : mapping of str to str
        The defaults that the design rules out, each with its reason.
    """

    by_name: Mapping[str, Scorer]
    are_defaults: bool
    left_out: Mapping[str, str]


def read_scoring(
    scoring: Any, X: Any, target: Target, design: Design, *, weighted: bool
) -> Scoring:
    """Check ``scoring`` against the target and the design."""
    by_name, left_out = {}, {}
    for key, given in _name_each(scoring, target).items():
        if not (isinstance(given, str) and find_metrics(given)):
            by_name[key] = _of_callable(key, given, X, target, design, weighted)
            continue
        scorer = named_scorer(given, target, weighted=weighted)
        if not (obstacle := _obstacle(scorer, target, design)):
            by_name[key] = scorer
        elif scoring is None:
            left_out[key] = obstacle
        else:
            raise ValueError(f"scoring={scorer.name!r} cannot be computed: {obstacle}.")
    return Scoring(by_name, scoring is None, left_out)


def _obstacle(scorer: Scorer, target: Target, design: Design) -> str | None:
    """Return why no model could supply this metric on these splits, if so."""
    if scorer.is_ranking and design.has_one_row_tests and not design.is_rebalanced:
        return POOLED_RANKS
    if scorer.methods == LABELS:
        return None
    return why_too_many_scores(len(design.rows), target.n_classes)


def named_scorer(name: str, target: Target, *, weighted: bool = False) -> Scorer:
    """Return a metric's scorer, or raise if it does not suit such a target."""
    name = natural_name(name)
    if not find_metrics(name):
        raise _unknown_name(name)
    if find_metrics(name)[0].needs_costs and target.costs is None:
        raise ValueError(
            f"scoring={name!r} needs costs; got None. Pass {{(true, predicted): cost}}."
        )
    if (metric := _suitable(name, target)) is None:
        averages = (f"{name}_macro", f"{name}_ovr", _DEFAULTS[target.kind][0])
        instead = next(each for each in averages if _suitable(each, target))
        raise ValueError(
            f"scoring must suit a {target.kind} target; got {name!r}. Try {instead!r}."
        )
    if weighted and not metric.takes_weights:
        raise ValueError(
            f"scoring={name!r} cannot weigh rows. Leave out it or sample_weight."
        )
    return Scorer(metric)


def _suitable(name: str, target: Target) -> Metric | None:
    return next((each for each in find_metrics(name) if each.suits(target)), None)


def note_lone_classes(
    scorers: Mapping[str, Scorer], target: Target, design: Design
) -> list[str]:
    """Name the classes of one held-out row, if a metric is a mean over classes."""
    names = [
        name
        for name, scorer in scorers.items()
        if scorer.metric and scorer.metric.averages_classes
        if target.kind == "multiclass" or not scorer.is_ranking
    ]
    if target.classes is None or not names:
        return []
    counts = np.bincount(target.truth[np.flatnonzero(np.bincount(design.rows))])
    if not len(lone := target.classes[np.flatnonzero(counts == 1)]):
        return []
    subject = (
        f"class {brief_list(lone)} has"
        if len(lone) == 1
        else f"classes {brief_list(lone)} each have"
    )
    return [
        f"{subject} one held-out row, which weighs as much as any other class in "
        f"{', '.join(names)}"
    ]


def asks_for_labels(scoring: Any) -> bool | None:
    """Tell whether the named metrics are of labels or of numbers; None if unclear."""
    if isinstance(scoring, Mapping):
        scoring = list(scoring.values())
    each = scoring if isinstance(scoring, list | tuple | set | frozenset) else [scoring]
    names = (name for name in each if isinstance(name, str))
    kinds = {not m.is_of_numbers for name in names for m in find_metrics(name)}
    return kinds.pop() if len(kinds) == 1 else None


def _name_each(scoring: Any, target: Target) -> dict[str, Any]:
    if scoring is None:
        scoring = ["cost"] * (target.costs is not None) + _DEFAULTS[target.kind]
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


def _unknown_name(name: str) -> ValueError:
    close = get_close_matches(natural_name(name), metric_names(), n=1)
    hint = f"Did you mean {close[0]!r}? " if close else ""
    return ValueError(
        f"scoring must name a metric; got {brief(name)}. {hint}"
        "sklearn.metrics.get_scorer_names() lists most names."
    )


def _of_callable(
    key: str, given: Any, X: Any, target: Target, design: Design, weighted: bool
) -> Scorer:
    if isinstance(given, str):
        # A later scikit-learn may know more names.
        if not (known := {given, f"neg_{given}"} & {*get_scorer_names()}):
            raise _unknown_name(given)
        given = get_scorer(known.pop())
    module = getattr(given, "__module__", None) or ""
    is_metric = inspect.isfunction(given) and module.startswith("sklearn.metrics")
    if is_metric or not callable(given):
        raise TypeError(
            "scoring must be a name, a function of (estimator, X, y), or several; got "
            f"{brief(given)}. Wrap a function of (y_true, y_pred) in make_scorer."
        )
    scorer = read_made_scorer(given, target, design, weighted=weighted)
    if scorer and not _obstacle(scorer, target, design):
        return scorer
    scorer = Scorer.of(given, X, target.y)
    if not scorer.needs_model:
        return scorer
    if design.has_one_row_tests:
        raise ValueError(
            f"The scorer {key!r} would be averaged over folds of one row, which is "
            "wrong for most metrics. Name the metric, such as 'f1', or use k folds."
        )
    if weighted and not any(
        name == "sample_weight" or parameter.kind is parameter.VAR_KEYWORD
        for name, parameter in inspect.signature(given).parameters.items()
    ):
        raise TypeError(
            f"The scorer {key!r} must take sample_weight, as weights were given. Add "
            "that keyword to it."
        )
    return scorer
