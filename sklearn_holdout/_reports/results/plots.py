"""What the plots of evaluations and comparisons show."""

import math
from typing import TYPE_CHECKING, Any

import numpy as np

from ..._data import check_choice
from ..._data.limits import MOST_CLASSES_DRAWN, check_classes
from ..._metrics import POOLED_RANKS
from ..._render import (
    Canvas,
    Curve,
    Interval,
    Reference,
    draw_confusion,
    draw_curves,
    draw_intervals,
    draw_panels,
    draw_predictions,
    shorten,
)
from .bayes_bound import is_estimated, limit_of
from .curves import OneVersusRest
from .wording import number_format, number_formats

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from .comparison import Comparison
    from .evaluation import Evaluation

CURVE_KINDS = ("roc", "precision_recall", "calibration")
_EVALUATION_KINDS = (
    "metrics",
    "confusion_matrix",
    *CURVE_KINDS,
    "thresholds",
    "net_benefit",
    "predictions",
)
_COMPARISON_KINDS = ("ranking", "differences", *CURVE_KINDS)
# More bands than this hide each other.
_MOST_BANDS = 6
_MOST_MODELS = 30
_MOST_CLASSES_UNASKED = 40
_ENDS = np.array([0.0, 1.0])


def plot_evaluation(report: "Evaluation", kind: str, ax: Canvas) -> "Axes":
    """Draw one model's metrics, or one view of its predictions."""
    if check_choice(kind, "kind", _EVALUATION_KINDS) == "metrics":
        return _plot_metrics(report, ax)
    title, argument = report._about.title, f"kind={kind!r}"
    if kind == "confusion_matrix" and report.classes is not None:
        names = report.classes.tolist()
        check_classes(len(names), argument, "Use kind='metrics'", MOST_CLASSES_DRAWN)
        if (matrix := report.confusion_matrix) is not None:
            return draw_confusion(ax, matrix, names, title)
    outputs = report._measured(argument).outputs
    is_regression = outputs.target.kind == "regression"
    if kind == "predictions" and is_regression:
        return draw_predictions(
            ax, outputs.truth.ravel(), outputs.labels.ravel(), title
        )
    if is_regression or kind in ("predictions", "confusion_matrix"):
        raise ValueError(
            f"{argument} does not apply to these predictions of a "
            f"{outputs.target.kind} target. Use kind='metrics'."
        )
    if kind in CURVE_KINDS:
        contests = one_versus_rest(report, kind)
        title = report._heading() if len(contests) <= _MOST_BANDS else title
        return _plot_curves(contests, kind, title, ax)
    outputs.positive_probabilities(argument)
    ((label, contest),) = one_versus_rest(report, "calibration")
    threshold = f"threshold on the probability of {shorten(label, 30)}"
    if kind == "thresholds":
        curves = [
            contest.by_threshold(k) for k in ("precision", "recall", "specificity")
        ]
        return draw_curves(ax, curves, [], report._heading(), (threshold, "value"))
    curve, share = contest.net_benefit("the model"), contest.prevalence().value
    references = [
        _line("act on every row", curve.x, (share - curve.x) / (1 - curve.x)),
        _line("act on none", _ENDS, 0 * _ENDS),
    ]
    top = share or 1.0
    labels, limits = (threshold, "net benefit"), (-0.25 * top, 1.15 * top)
    return draw_curves(ax, [curve], references, report._heading(), labels, limits)


def plot_comparison(result: "Comparison", kind: str, ax: Canvas) -> "Axes":
    """Draw the ranking, the differences from the best, or the models' curves."""
    title, names = result._heading(), result.ranking
    check_choice(kind, "kind", _COMPARISON_KINDS)
    if len(names) > (most := _MOST_BANDS if kind in CURVE_KINDS else _MOST_MODELS):
        title, names = f"{title}, the best {most} of {len(names):,}", names[:most]
    if kind == "ranking":
        return _plot_ranking(result, names, title, ax)
    if kind == "differences":
        return _plot_differences(result, names, title, ax)
    outputs = result.evaluations[result.best]._measured(f"kind={kind!r}").outputs
    if outputs.target.kind != "binary":
        raise ValueError(
            f"kind={kind!r} compares models on two classes; got a "
            f"{outputs.target.kind} target. Plot each of the evaluations instead."
        )
    able = [
        name for name in names if kind in evaluation_kinds(result.evaluations[name])
    ]
    if len(able) < len(names):
        title += f", the {len(able)} of them that have such a curve"
    contests = [
        (str(name), one_versus_rest(result.evaluations[name], kind)[0][1])
        for name in able or names
    ]
    return _plot_curves(contests, kind, title, ax)


def evaluation_kinds(report: "Evaluation") -> list[str]:
    """List the kinds of plot that a report has the predictions for."""
    kinds = ["metrics"]
    if report.classes is not None and len(report.classes) > _MOST_CLASSES_UNASKED:
        return kinds
    kinds += ["confusion_matrix"] * (report.confusion_matrix is not None)
    if report._held_out is None:
        return kinds
    outputs = report._held_out.outputs
    design, target, truth = outputs.design, outputs.target, outputs.truth
    if target.kind == "regression":
        return [*kinds, "predictions"]
    is_poolable = design.is_rebalanced or not design.has_one_row_tests
    changes = (
        (truth[1:] != truth[:-1]).reshape(len(truth) - 1, truth[0].size).any(axis=1)
    )
    has_pairs = (changes & (np.diff(design.for_ranking.segments) == 0)).any()
    if outputs.scores is not None and is_poolable and has_pairs:
        kinds += ["roc", "precision_recall"]
    if "predict_proba" in outputs.responses:
        kinds += [
            "calibration",
            *["thresholds", "net_benefit"] * (target.kind == "binary"),
        ]
    return kinds


def _plot_metrics(report: "Evaluation", ax: Canvas) -> "Axes":
    """Scores that are shares have one axis. Each other metric has its own."""
    design = report._held_out and report._held_out.outputs.design
    is_split = not design or not (design.n_splits == 1 or design.has_one_row_tests)
    panels: dict[str | None, list[Interval]] = {}
    for name, each in report.metrics.items():
        points = report.fold_scores[name] if is_split else np.empty(0)
        text = format(each, number_format([each]))
        row = Interval(name, each.value, each.low, each.high, True, points, text)
        is_share = (
            report._scoring[name].greater_is_better and report.classes is not None
        )
        is_share = is_share and 0 <= each.value <= 1
        panels.setdefault(None if is_share else name, []).append(row)
    return draw_panels(ax, list(panels.values()), report._heading())


def _plot_ranking(
    result: "Comparison", names: list[Any], title: str, ax: Canvas
) -> "Axes":
    estimates = [result.evaluations[name].metrics[result.metric] for name in names]
    rows = [
        Interval(str(name), each.value, each.low, each.high, name in result._tied)
        for name, each in zip(names, estimates, strict=True)
    ]
    references, baseline = [], result.baseline
    metric = result.evaluations[result.best]._scoring[result.metric].metric
    if limit := limit_of(metric, result.bayes_error, result._bayes_metric):
        label = "Bayes bound, estimated" if is_estimated(limit) else "Bayes bound"
        label += f": {limit.value:{number_formats(estimates)[0]}}"
        references.append(Reference(label, limit.value, limit.low, limit.high))
    if baseline is not None and math.isfinite(value := baseline.value):
        label = f"baseline: {value:{number_formats([*estimates, baseline])[-1]}}"
        references.append(Reference(label, value, value, value, is_optional=True))
    legend = ("best, or cannot be told from it", "worse")
    return draw_intervals(ax, rows, title, result.metric, references, legend)


def _plot_differences(
    result: "Comparison", names: list[Any], title: str, ax: Canvas
) -> "Axes":
    if len(names) < 2:
        raise ValueError("kind='differences' needs two models; got one. Add another.")
    rows = []
    for name in names[1:]:
        gap = result.difference(name, result.best)
        text, is_tied = format(gap, number_format([gap])), name in result._tied
        rows.append(
            Interval(str(name), gap.value, gap.low, gap.high, is_tied, text=text)
        )
    best = shorten(str(result.best), 30)
    label = f"{result.metric} minus that of {best}, paired on the same rows"
    legend = ("cannot be told from the best", "worse")
    return draw_intervals(
        ax, rows, title, label, [Reference("no difference", 0, 0, 0)], legend
    )


def one_versus_rest(report: "Evaluation", kind: str) -> list[tuple[str, OneVersusRest]]:
    """List each class against the rest; of two classes, only the positive one."""
    outputs, argument = report._measured("plot").outputs, f"kind={kind!r}"
    design, target, names = outputs.design, outputs.target, outputs.class_names()
    check_classes(len(names), argument, "Use kind='metrics'", MOST_CLASSES_DRAWN)
    methods: tuple[str, ...] = ("predict_proba",)
    about = report._about_probabilities
    if kind in ("roc", "precision_recall"):
        methods = ("decision_function", *methods)
        design, about = design.for_ranking, report._about
        if design.has_one_row_tests and not design.is_rebalanced:
            raise ValueError(f"{argument} cannot be drawn: {POOLED_RANKS}.")
    try:
        scores = outputs.response(methods)
    except ValueError as reason:
        raise ValueError(f"{argument} cannot be drawn: {reason}.") from None
    if scores.ndim == 1:
        scores = np.column_stack([-scores, scores])
    return [
        (
            str(names[index]),
            OneVersusRest(
                design,
                target.against_rest(index),
                scores[:, index],
                about,
                report._confidence,
            ),
        )
        for index in (
            [target.positive] if target.kind == "binary" else range(len(names))
        )
    ]


def _plot_curves(
    contests: list[tuple[str, OneVersusRest]], kind: str, title: str, ax: Canvas
) -> "Axes":
    has_bands, curves = len(contests) <= _MOST_BANDS, []
    for name, contest in contests:
        name = shorten(name, 36 if has_bands else 18)
        if kind == "calibration":
            curve: Curve | None = contest.calibration(name)
        else:
            curve = getattr(contest, kind)(name, band=has_bands)
        if curve and kind == "roc":
            area = contest.area
            text = f"{area:.3f}" if has_bands else f"{area.value:.3f}"
            curve = curve._replace(label=f"{name}: AUC {text}")
        if curve:
            curves.append(curve if has_bands else _line(*curve[:3]))
    if not curves:
        raise ValueError(f"kind={kind!r} needs a test set that holds two classes.")
    if kind == "precision_recall":
        shares = {contest.prevalence().value for _, contest in contests}
        chance = (
            [_line("chance", _ENDS, np.full(2, min(shares)))]
            if len(shares) == 1
            else []
        )
        return draw_curves(ax, curves, chance, title, ("recall", "precision"))
    if kind == "roc":
        line, labels = "chance", ("false positive rate", "true positive rate")
    else:
        line, labels = "calibrated", ("predicted probability", "observed share")
    return draw_curves(ax, curves, [_line(line, _ENDS, _ENDS)], title, labels)


def _line(label: str, x: np.ndarray, y: np.ndarray) -> Curve:
    return Curve(label, x, y, y, y)
