"""Which named metrics suit which kind of target."""

from .._data.target import Kind, Target
from . import LABELS, find_metric, response_methods

_MACRO = ["accuracy", "error_rate", "precision_macro", "recall_macro", "f1_macro"]
DEFAULTS: dict[Kind, list[str]] = {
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
_FRACTIONS = ("precision", "recall", "f1", "jaccard")
_WITHOUT_WEIGHTS = ("max_error", "roc_auc_ovo", "roc_auc_ovo_weighted")


def check_suits(name: str, target: Target, *, weighted: bool) -> None:
    """Raise unless the metric is defined for such a target."""
    if name == "cost" and target.costs is None:
        raise ValueError(
            "scoring='cost' needs costs; got None. Pass {(true, predicted): cost}."
        )
    if not _suits(name, target):
        instead = {
            "roc_auc": "roc_auc_ovr",
            **{fraction: f"{fraction}_macro" for fraction in _FRACTIONS},
        }.get(name)
        if instead is None or not _suits(instead, target):
            instead = DEFAULTS[target.kind][0]
        raise ValueError(
            f"scoring must suit a {target.kind} target; got {name!r}. Try {instead!r}."
        )
    compares_clusterings = name.endswith("_score") and not name.startswith(
        ("d2_", "brier")
    )
    if weighted and (compares_clusterings or name in _WITHOUT_WEIGHTS):
        raise ValueError(
            f"scoring={name!r} cannot weigh rows. Leave out it or sample_weight."
        )


def is_metric_of_numbers(name: str) -> bool:
    return find_metric(name, classifier=False) is not None or name.endswith(
        ("_error", "_deviance", "_error_score")
    )


def _suits(name: str, target: Target) -> bool:
    is_for_numbers = is_metric_of_numbers(name)
    if target.kind == "regression":
        needs_one_column = name == "max_error" or name.endswith("_deviance")
        return is_for_numbers and not (needs_one_column and target.truth.ndim > 1)
    if is_for_numbers:
        # Classes that are numbers may be ordered, as ratings are.
        return target.classes is not None and target.classes.dtype.kind in "biuf"
    if target.kind == "multilabel":
        is_average = response_methods(name) == LABELS and name.startswith(
            tuple(f"{fraction}_" for fraction in _FRACTIONS)
        )
        return is_average or name in (*DEFAULTS["multilabel"], "average_precision")
    needs_two = name in (*_FRACTIONS, "roc_auc") or name.endswith("_ratio")
    return not name.endswith("_samples") and (target.kind == "binary" or not needs_two)
