"""What the plots of evaluations and comparisons show."""

from collections.abc import Collection, Mapping
from typing import TYPE_CHECKING, Any

import numpy as np

from ..._data import FloatArray, check_choice
from ..._data.limits import MOST_CLASSES_DRAWN, check_classes
from ..._inference import Estimate
from ..._metrics import POOLED_RANKS
from ..._render import (
    Interval,
    Reference,
    draw_confusion,
    draw_curves,
    draw_intervals,
    draw_predictions,
)
from .outputs import ModelOutputs
from .wording import number_format, number_formats

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_KINDS = ("metrics", "confusion_matrix", "roc", "predictions")
_CURVE_POINTS = 500


def plot_comparison(
    ax: "Axes | None",
    title: str,
    metric: str,
    estimates: Mapping[Any, Estimate],
    tied: Collection[Any],
    baseline: Estimate | None,
    limit: Estimate | None,
) -> "Axes":
    """Draw the ranked models; ``limit`` is the metric of the Bayes rule."""
    spec = number_formats([*estimates.values()])[0]
    rows = [
        Interval(str(name), each.value, each.low, each.high, name in tied)
        for name, each in estimates.items()
    ]
    references = []
    if limit is not None:
        is_estimated = limit.method.startswith("estimated")
        label = "Bayes bound, estimated" if is_estimated else "Bayes bound"
        references.append(
            Reference(
                f"{label}: {limit.value:{spec}}", limit.value, limit.low, limit.high
            )
        )
    if baseline is not None and np.isfinite(value := baseline.value):
        spec = number_formats([*estimates.values(), baseline])[-1]
        label = f"baseline: {value:{spec}}"
        references.append(Reference(label, value, value, value, is_optional=True))
    legend = ("best, or cannot be told from it", "worse")
    return draw_intervals(ax, rows, title, metric, references, legend)


def plot_evaluation(
    ax: "Axes | None",
    kind: str,
    title: str,
    metrics: Mapping[str, Estimate],
    fold_scores: Mapping[str, FloatArray],
    outputs: ModelOutputs | None,
) -> "Axes":
    """Draw one model's metrics, or one view of its predictions."""
    if check_choice(kind, "kind", _KINDS) == "metrics":
        is_split = outputs and not (
            outputs.design.n_splits == 1 or outputs.design.has_one_row_tests
        )
        folds = fold_scores if is_split else dict.fromkeys(metrics, np.empty(0))
        return _plot_metrics(ax, title, metrics, folds)
    title = title.rpartition(",")[0]
    is_regression = outputs is not None and outputs.target.kind == "regression"
    if outputs is not None and kind != "predictions" and not is_regression:
        n_classes, remedy = len(outputs.class_names()), "Use kind='metrics'"
        check_classes(n_classes, f"kind={kind!r}", remedy, MOST_CLASSES_DRAWN)
    if outputs is not None and kind == "predictions" and is_regression:
        return draw_predictions(
            ax, outputs.truth.ravel(), outputs.labels.ravel(), title
        )
    if outputs is not None and kind == "roc" and not is_regression:
        return draw_curves(ax, _roc_curves(outputs), title)
    if outputs is not None and kind == "confusion_matrix" and outputs.target.n_classes:
        matrix = np.asarray(outputs.confusion_matrix())
        return draw_confusion(ax, matrix, outputs.class_names(), title)
    found = "no predictions" if outputs is None else f"a {outputs.target.kind} target"
    raise ValueError(f"kind={kind!r} does not apply to {found}. Use kind='metrics'.")


def _plot_metrics(
    ax: "Axes | None",
    title: str,
    metrics: Mapping[str, Estimate],
    folds: Mapping[str, FloatArray],
) -> "Axes":
    """Metrics of unlike units share no axis, so each is drawn as a share of itself."""
    sizes = [abs(x) for each in metrics.values() for x in (each.value, each.high)]
    has_units = any("_error" in name or "deviance" in name for name in metrics)
    is_relative = len(metrics) > 1 and (has_units or np.nanmax(sizes) > 2)
    rows = []
    for name, each in metrics.items():
        unit = (abs(each.value) or 1.0) if is_relative else 1.0
        shift = each.value / unit if is_relative else 0.0
        value, low, high = (x / unit - shift for x in (each.value, each.low, each.high))
        text = format(each, number_format([each]))
        rows.append(
            Interval(name, value, low, high, True, folds[name] / unit - shift, text)
        )
    label = "distance from the value, as a share of it" if is_relative else "value"
    return draw_intervals(ax, rows, title, label, [], ("value and interval", ""))


def _roc_curves(outputs: ModelOutputs) -> list[tuple[str, FloatArray, FloatArray]]:
    """Average each class's curves over the folds, whose scores share no scale."""
    from sklearn.metrics import roc_curve

    design, target, truth = outputs.design, outputs.target, outputs.truth
    if outputs.scores is None:
        raise ValueError(
            "kind='roc' needs the model's scores, and this evaluation has none. "
            "Include 'roc_auc' in scoring."
        )
    if design.has_one_row_tests and not design.is_rebalanced:
        raise ValueError(f"kind='roc' cannot be drawn: {POOLED_RANKS}.")
    names = outputs.class_names()
    weights = np.ones(len(truth)) if design.weights is None else design.weights
    segments = np.split(
        np.arange(len(truth)), np.flatnonzero(np.diff(design.segments)) + 1
    )
    grid = np.linspace(0, 1, _CURVE_POINTS) ** 2
    curves = []
    for index in [target.positive] if target.kind == "binary" else range(len(names)):
        is_positive = truth == index if truth.ndim == 1 else truth[:, index] == 1
        scores = (
            outputs.scores if outputs.scores.ndim == 1 else outputs.scores[:, index]
        )
        total, pairs = np.zeros(len(grid)), 0.0
        for at in segments:
            side = weights[at] @ is_positive[at]
            if share := side * (weights[at] @ ~is_positive[at]):
                ranked = np.nan_to_num(scores[at])
                false, true, _ = roc_curve(
                    is_positive[at], ranked, sample_weight=weights[at]
                )
                total += share * np.interp(grid, false, true)
                pairs += share
        if pairs:
            curves.append((str(names[index]), np.r_[0, grid], np.r_[0, total / pairs]))
    if not curves:
        raise ValueError("kind='roc' needs a test set that holds two classes.")
    return curves
