"""Scorers in scikit-learn's form, for the metrics that it lacks."""

import warnings
from functools import partial
from typing import Any

import numpy as np
from sklearn.exceptions import UndefinedMetricWarning
from sklearn.metrics import get_scorer_names, make_scorer

from .._data import brief_list, check_weights, encode_labels
from .catalogue import find_metrics
from .metric import LABELS, PROBABILITIES, Metric
from .outputs import Outputs


def for_scikit_learn(scoring: Any) -> Any:
    """Return ``scoring`` with a scorer in place of each name that only we know."""
    if isinstance(scoring, dict):
        return {key: for_scikit_learn(each) for key, each in scoring.items()}
    if isinstance(scoring, list | tuple | set):
        are_names = all(isinstance(each, str) for each in scoring)
        if (
            are_names
            and len({*scoring}) == len(scoring)
            and any(map(_own_metric, scoring))
        ):
            return {name: for_scikit_learn(name) for name in scoring}
    elif isinstance(scoring, str) and (metric := _own_metric(scoring)):
        function: Any = partial(_score, metric)
        function.__name__ = metric.name
        return make_scorer(
            function,
            response_method=metric.methods,
            greater_is_better=metric.greater_is_better,
        )
    return scoring


def _own_metric(name: str) -> Metric | None:
    """Return the metric of a signed name that scikit-learn lacks, if there is one."""
    if name in get_scorer_names() or not (metrics := find_metrics(name)):
        return None
    is_signed = name.startswith("neg_") != metrics[0].greater_is_better
    return metrics[0] if is_signed and not metrics[0].needs_costs else None


def _score(
    metric: Metric, y_true: Any, y_pred: Any, *, sample_weight: Any = None
) -> float:
    truth, output, classes = np.asarray(y_true), np.asarray(y_pred), None
    weights = check_weights(sample_weight, len(truth))
    truth = truth[:, 0] if truth.shape[1:] == (1,) else truth
    if truth.ndim > 1:
        kind = "multioutput" if metric.is_of_numbers else "multilabel"
    elif metric.is_of_numbers:
        kind, output = "regression", output.ravel()
    else:
        truth, output, classes = _encode(metric, truth, output)
        kind = "binary" if len(classes) == 2 else "multiclass"
    suited = [each for each in find_metrics(metric.name) if kind in each.targets]
    if not suited:
        raise ValueError(
            f"scoring={metric.name!r} needs a {' or '.join(metric.targets)} target; "
            f"got a {kind} one. Choose another metric."
        )
    segments = np.zeros(len(truth), dtype=np.intp)
    outputs = Outputs(truth, output, segments, 1, weights, classes)
    (value,) = suited[0].by_segment(suited[0].adapt(outputs))
    if np.isnan(value):
        message = f"{metric.name} is not defined on these rows, which may lack a class."
        warnings.warn(message, UndefinedMetricWarning, stacklevel=2)
    return float(value)


def _encode(
    metric: Metric, truth: np.ndarray, output: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Turn labels into positions, the second of two being the positive class."""
    if metric.methods != LABELS:
        if output.ndim == 1 and metric.methods == PROBABILITIES:
            output = np.column_stack([1 - output, output])
        codes, classes = encode_labels(truth, "y")
        return codes, output, np.arange(max(2, len(classes)))
    codes, classes = encode_labels(np.concatenate([truth, output.ravel()]), "y")
    labels = classes.tolist()
    if len(labels) <= 2 and 1 in labels:
        codes = (codes == labels.index(1)).astype(np.intp)
    elif (
        len(labels) == 1
        and labels[0] not in (0, -1)
        and "multiclass" not in metric.targets
    ):
        raise ValueError(
            f"scoring={metric.name!r} cannot tell the positive class from rows that "
            f"hold only {brief_list(labels)}. Stratify the folds, or code y as 0 and 1."
        )
    return codes[: len(truth)], codes[len(truth) :], np.arange(max(2, len(labels)))
