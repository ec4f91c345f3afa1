"""What each of scikit-learn's scorer names needs, and which have a metric here."""

from . import class_counts, explained, ranking, row_means
from .base import Metric

_CLASSIFIER_METRICS: dict[str, Metric] = {
    metric.name: metric
    for module in (row_means, class_counts, ranking)
    for metric in module.FOR_CLASSIFIERS
}
_REGRESSOR_METRICS: dict[str, Metric] = {
    metric.name: metric
    for module in (row_means, explained)
    for metric in module.FOR_REGRESSORS
}

LABELS = ("predict",)
PROBABILITIES = ("predict_proba",)
SCORES = ("decision_function", "predict_proba")

# Any name that is missing here, such as one that scikit-learn adds later, is opaque.
_RESPONSES: dict[str, tuple[str, ...]] = {
    **dict.fromkeys([*_CLASSIFIER_METRICS, *_REGRESSOR_METRICS], LABELS),
    **dict.fromkeys([f"{name}_samples" for name in class_counts.FRACTIONS], LABELS),
    **dict.fromkeys(
        [
            "adjusted_mutual_info_score",
            "adjusted_rand_score",
            "completeness_score",
            "d2_absolute_error_score",
            "fowlkes_mallows_score",
            "homogeneity_score",
            "jaccard_micro",
            "max_error",
            "mean_gamma_deviance",
            "mean_poisson_deviance",
            "median_absolute_error",
            "mutual_info_score",
            "negative_likelihood_ratio",
            "normalized_mutual_info_score",
            "positive_likelihood_ratio",
            "rand_score",
            "v_measure_score",
        ],
        LABELS,
    ),
    **dict.fromkeys(["roc_auc", "average_precision", "top_k_accuracy"], SCORES),
    **dict.fromkeys(
        [
            "brier_score",
            "d2_brier_score",
            "d2_log_loss_score",
            "log_loss",
            "roc_auc_ovo",
            "roc_auc_ovo_weighted",
            "roc_auc_ovr",
            "roc_auc_ovr_weighted",
        ],
        PROBABILITIES,
    ),
}


def natural_name(name: str) -> str:
    """Return a scorer's name without the prefix that flips its sign."""
    return name.removeprefix("neg_")


def find_metric(name: str, *, classifier: bool) -> Metric | None:
    """Return the vectorised metric of that name, if there is one."""
    metrics = _CLASSIFIER_METRICS if classifier else _REGRESSOR_METRICS
    return metrics.get(natural_name(name))


def response_methods(name: str) -> tuple[str, ...] | None:
    """Return the estimator's methods that can serve a name, the preferred first."""
    return _RESPONSES.get(natural_name(name))


def is_row_mean(name: str) -> bool:
    """Tell whether the mean of a metric over single rows is its value on them all."""
    metric = find_metric(name, classifier=True) or find_metric(name, classifier=False)
    if isinstance(metric, row_means.RowMean):
        return not metric.root
    return name.endswith(("_deviance", "_samples"))


def is_ranking(name: str) -> bool:
    """Tell whether a metric compares the scores of different rows."""
    return name.startswith(("roc_auc", "average_precision"))
