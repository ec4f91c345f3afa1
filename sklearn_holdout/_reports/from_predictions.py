"""Reports on predictions that were made elsewhere."""

from collections.abc import Mapping
from typing import Any

from .._data import brief, brief_list
from .arguments import Options
from .given import Given
from .predicted_rows import PredictedRows
from .results.comparison import Comparison
from .results.evaluation import Evaluation


def evaluate_predictions(
    y_true: Any,
    y_pred: Any = None,
    *,
    y_score: Any = None,
    classes: Any = None,
    scoring: Any = None,
    groups: Any = None,
    times: Any = None,
    sample_weight: Any = None,
    costs: Any = None,
    pos_label: Any = None,
    confidence: float = 0.95,
) -> Evaluation:
    """Measure predictions from anywhere, with an interval for each metric.

    The rows are taken as one test set that the model never saw, so the result is that
    of :func:`evaluate` with ``cv="prefit"``.

    Parameters
    ----------
    y_true : array-like of shape (n_samples,) or (n_samples, n_outputs)
        Labels, numbers, or a multilabel indicator matrix. Numbers that are not plainly
        classes are a regression.
    y_pred : array-like like ``y_true``, default=None
        The predictions. By default, the likeliest class by ``y_score``.
    y_score : array-like of shape (n_samples,) or (n_samples, n_classes), default=None
        The positive class's probability or score, or a column for each class. Scores
        that are no probabilities give only ranking metrics.
    classes : array-like of shape (n_classes,), default=None
        The class of each column of ``y_score``. By default a frame's own column names
        if those are the labels, else the sorted labels.
    scoring : str, callable, list or dict, default=None
        As in :func:`evaluate`, but for scorers that need the model or ``X``.
    groups, times, sample_weight, costs, pos_label, confidence
        As in :func:`evaluate`.

    Returns
    -------
    Evaluation

    See Also
    --------
    compare_predictions : Rank several models by their predictions.

    Examples
    --------
    >>> from sklearn_holdout import evaluate_predictions
    >>> status = ["bad"] * 20 + ["good"] * 80
    >>> risk = [0.9] * 15 + [0.3] * 15 + [0.1] * 70
    >>> report = evaluate_predictions(status, y_score=risk, pos_label="bad")
    >>> print(report.metrics["recall"])
    0.750 [0.531, 0.888]
    >>> print(report.at_threshold(0.2).metrics["recall"])
    1.000 [0.839, 1.000]
    """
    options = Options.from_call(locals())
    given = Given(y_pred, y_score, "y_pred", "y_score")
    rows = PredictedRows.read(y_true, [given], classes, options)
    evaluations, failures = rows.measure({"Predictions": given})
    for reason in failures.values():
        raise ValueError(f"{reason}.")
    return evaluations["Predictions"]


def compare_predictions(
    y_true: Any,
    y_pred: Any = None,
    *,
    y_score: Any = None,
    classes: Any = None,
    scoring: Any = None,
    groups: Any = None,
    times: Any = None,
    sample_weight: Any = None,
    costs: Any = None,
    pos_label: Any = None,
    confidence: float = 0.95,
) -> Comparison:
    """Rank models by their predictions for the same rows.

    The result is that of :func:`compare_estimators` with ``cv="prefit"``.

    Parameters
    ----------
    y_true : array-like of shape (n_samples,) or (n_samples, n_outputs)
        As in :func:`evaluate_predictions`.
    y_pred, y_score : mapping or data frame, default=None
        By each model's name, what :func:`evaluate_predictions` takes. A model may be in
        either or both.
    classes, scoring, groups, times, sample_weight, costs, pos_label, confidence
        As in :func:`evaluate_predictions`. The first metric ranks the models.

    Returns
    -------
    Comparison

    Examples
    --------
    >>> from sklearn_holdout import compare_predictions
    >>> truth = [0, 1] * 100
    >>> models = {"old": [0, 0] * 20 + [0, 1] * 80, "new": [1, 1] * 5 + [0, 1] * 95}
    >>> compare_predictions(truth, models).no_worse("new", than="old", margin=0.01)
    True
    """
    options = Options.from_call(locals())
    labels, scores = _by_name(y_pred, "y_pred"), _by_name(y_score, "y_score")
    models = {
        name: Given(
            labels.get(name),
            scores.get(name),
            f"y_pred[{brief(name)}]",
            f"y_score[{brief(name)}]",
        )
        for name in labels | scores
    }
    rows = PredictedRows.read(y_true, list(models.values()), classes, options)
    return Comparison._rank(*rows.measure(models), rows.run)


def _by_name(columns: Any, argument: str) -> dict[Any, Any]:
    if columns is None or isinstance(columns, Mapping):
        return dict(columns or {})
    if not hasattr(columns, "columns"):
        raise TypeError(
            f"{argument} must be a mapping or a data frame, by model name; got "
            f"{brief(columns)}. For one model, call evaluate_predictions."
        )
    names = list(getattr(columns, "column_names", columns.columns))
    if len(set(names)) < len(names):
        raise ValueError(
            f"{argument} must name each model once; got {brief_list(names)}. Rename "
            "the columns."
        )
    return {name: columns[name] for name in names}
