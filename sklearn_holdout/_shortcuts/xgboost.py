"""XGBoost's first rounds are the smaller model of the same seed."""

from collections.abc import Iterator, Sequence
from typing import Any

from .base import NestedModels
from .checks import is_count, one_of, unchecked

_OTHERS = """
alpha base_score colsample_bylevel colsample_bynode colsample_bytree enable_categorical
eta eval_metric feature_types feature_weights gamma grow_policy huber_slope
importance_type interaction_constraints lambda learning_rate max_bin max_cat_threshold
max_cat_to_onehot max_delta_step max_depth max_leaves min_child_weight min_split_loss
missing monotone_constraints multi_strategy n_jobs nthread num_class num_parallel_tree
quantile_alpha random_state reg_alpha reg_lambda sampling_method scale_pos_weight seed
subsample tree_method tweedie_variance_power use_label_encoder validate_parameters
verbosity
"""


def _read(model: Any, method: str, X: Any, sizes: Sequence[int]) -> Iterator[Any]:
    return (getattr(model, method)(X, iteration_range=(0, int(n))) for n in sizes)


_PARAMETERS = {
    "booster": one_of(None, "gbtree"),
    "callbacks": one_of(None),
    "device": one_of(None, "cpu"),
    "early_stopping_rounds": one_of(None),
    "n_estimators": is_count,
    "objective": lambda value: not callable(value),
    **unchecked(_OTHERS),
}

SHORTCUT = NestedModels(
    "smaller ensembles are read off the largest",
    dict.fromkeys(["XGBClassifier", "XGBRegressor"], _PARAMETERS),
    _read,
    ("sample_weight", "base_margin", "feature_weights", "verbose"),
    varying=("n_estimators",),
)
