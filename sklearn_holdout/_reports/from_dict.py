"""Opening a stored result."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np

from .._data import brief
from .._inference import Estimate
from .._metrics import named_scorer
from .claim import Claim
from .results.comparison import Comparison
from .results.evaluation import Evaluation, MetricEntry
from .results.learning_curve import LearningCurve
from .results.measuring import Measured
from .results.provenance import Provenance
from .results.result import FORMAT
from .results.storage import restore_outputs
from .splits.storage import read_summary
from .splits.summary import SplitSummary


def from_dict(
    stored: Mapping[str, Any],
) -> Evaluation | Comparison | LearningCurve | SplitSummary:
    """Open what ``to_dict`` gave, in this release or any earlier one.

    The figures are those that were stored. Subgroups, thresholds and curves need a
    report that was stored with ``predictions=True``. Nothing in it is run as code.

    Parameters
    ----------
    stored : dict
        The result of ``to_dict``, or of ``json.load`` on a file that holds it.

    Returns
    -------
    Evaluation, Comparison, LearningCurve or SplitSummary

    Examples
    --------
    >>> from sklearn_holdout import evaluate_predictions, from_dict
    >>> report = evaluate_predictions([0, 1, 1, 0], [0, 1, 0, 0])
    >>> from_dict(report.to_dict()).metrics == report.metrics
    True
    """
    if not isinstance(stored, Mapping):
        raise TypeError(
            f"stored must be the dict that to_dict gave; got {brief(stored)}. Read a "
            "file with json.load first."
        )
    if (version := stored.get("format", 1)) not in range(1, FORMAT + 1):
        raise ValueError(
            f"stored must have a format from 1 to {FORMAT}; got {brief(version)}. "
            "Upgrade sklearn_holdout to open it."
        )
    try:
        if "splitter" in stored:
            return SplitSummary(*read_summary(stored))
        if "gain" in stored:
            return _learning_curve(stored)
        return _comparison(stored) if "ranking" in stored else _evaluation(stored)
    except (AttributeError, LookupError, TypeError, ValueError) as error:
        fault = f"it lacks {error}" if isinstance(error, KeyError) else error
        raise ValueError(
            "stored must be an evaluation, a comparison or a summary of splits, as "
            f"to_dict gave it; {fault}."
        ) from error


def _estimate(stored: Mapping[str, Any]) -> Estimate:
    value, low, high, confidence = (
        stored[key] for key in ("value", "low", "high", "confidence")
    )
    if low is None and high is None:
        low = high = math.nan
    value = math.nan if value is None else value
    low, high = -math.inf if low is None else low, math.inf if high is None else high
    return Estimate(value, low, high, confidence, stored["method"], stored["p_value"])


def _optional(stored: Mapping[str, Any] | None) -> Estimate | None:
    return None if stored is None else _estimate(stored)


def _difference(stored: Mapping[str, Any]) -> Estimate:
    """Read a difference, whose p-value is NaN where JSON has none."""
    p_value = stored["p_value"]
    return _estimate({**stored, "p_value": math.nan if p_value is None else p_value})


def _scoring(stored: Mapping[str, Any]) -> dict[str, MetricEntry]:
    if "scoring" in stored:
        return {
            each["name"]: MetricEntry(each["metric"], each["greater_is_better"])
            for each in stored["scoring"]
        }
    # The first format has only the report's names, which may be the user's own.
    return {name: MetricEntry.guess(name) for name in stored["metrics"]}


def _evaluation(stored: Mapping[str, Any]) -> Evaluation:
    scoring, matrix = _scoring(stored), stored["confusion_matrix"]
    classes = None if stored["classes"] is None else np.array(stored["classes"])
    measured = None
    if kept := stored.get("predictions"):
        outputs = restore_outputs(kept, classes, stored["pos_label"])
        scorers = {
            name: named_scorer(entry.metric, outputs.target)
            for name, entry in scoring.items()
            if entry.metric
        }
        measured = Measured.of(outputs, scorers)
    lead = stored.get("difference_from_baseline")
    claim = Claim(
        stored["interval_for"], stored.get("new_data", ""), stored.get("no_claim")
    )
    about = Provenance(
        stored["title"],
        claim,
        tuple(stored["notes"]),
        stored["engine"],
        stored.get("run"),
    )
    return Evaluation(
        metrics={name: _estimate(stored["metrics"][name]) for name in scoring},
        fold_scores={
            name: np.array(stored["fold_scores"][name], float) for name in scoring
        },
        left_out=dict(stored["left_out"]),
        classes=classes,
        pos_label=stored["pos_label"],
        baseline=_optional(stored.get("baseline")),
        _baseline_rule=stored.get("baseline_rule"),
        _lead=lead and _difference(lead),
        _about=about,
        _scoring=scoring,
        _held_out=measured,
        _confusion_matrix=None if matrix is None else np.array(matrix),
    )


def _learning_curve(stored: Mapping[str, Any]) -> LearningCurve:
    return LearningCurve(
        np.array(stored["sizes"]),
        tuple(map(_evaluation, stored["evaluations"])),
        _difference(stored["gain"]),
        _optional(stored["bayes_error"]),
        {int(size): cause for size, cause in stored["failures"].items()},
        stored["title"],
        stored["bayes_metric"],
    )


def _comparison(stored: Mapping[str, Any]) -> Comparison:
    def as_name(value: Any) -> Any:
        return tuple(map(as_name, value)) if isinstance(value, list) else value

    names = {}
    for name in map(as_name, stored["ranking"]):
        typed = f"{name} ({type(name).__name__})"
        is_typed = typed in stored["evaluations"] and typed not in stored["ranking"]
        names[typed if is_typed else str(name)] = name
    ranking, metric = list(names.values()), stored["metric"]
    tied = [as_name(name) for name in stored["tied_with_best"]]
    return Comparison(
        metric=metric,
        evaluations={
            name: _evaluation(stored["evaluations"][key]) for key, name in names.items()
        },
        baseline=_optional(stored["baseline"]),
        bayes_error=_optional(stored["bayes_error"]),
        excess={
            name: _estimate(stored["excess"][key])
            for key, name in names.items()
            if key in stored["excess"]
        },
        failures=dict(stored["failures"]),
        selected=_optional(stored.get("selected")),
        params=dict(stored.get("params", {})),
        _title=stored["title"],
        _run=stored.get("run"),
        # In the first format, a comparison with costs need not show that it had them.
        _bayes_metric=stored.get("bayes_metric", "cost" if metric == "cost" else None),
        _tied=tuple(name for name in ranking if name in tied),
        _known_differences={
            (names[key], ranking[0], metric): _difference(gap)
            for key, gap in stored["differences_from_best"].items()
        },
    )
