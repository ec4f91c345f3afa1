"""LightGBM's first rounds are the smaller model of the same seed."""

from collections.abc import Iterator, Sequence
from typing import Any

from sklearn import clone

from .base import NestedModels, NotCovered
from .checks import anything, is_count, one_of

# The settings that draw rows, columns or thresholds anew, and their values that do not.
_DRAWS = {
    "bagging_fraction": 1,
    "colsample_bynode": 1,
    "colsample_bytree": 1,
    "data_sample_strategy": "bagging",
    "extra_trees": False,
    "feature_fraction": 1,
    "feature_fraction_bynode": 1,
    "neg_bagging_fraction": 1,
    "pos_bagging_fraction": 1,
    "subsample": 1,
}
# Any other keyword may be an alias of the size, the booster or early stopping.
_OTHERS = """
alpha bagging_freq bagging_seed boost_from_average cat_l2 cat_smooth class_weight
deterministic extra_seed fair_c feature_fraction_seed feature_pre_filter force_col_wise
force_row_wise importance_type interaction_constraints is_unbalance lambda_l1 lambda_l2
learning_rate linear_lambda linear_tree max_bin max_cat_threshold max_cat_to_onehot
max_delta_step max_depth metric min_child_samples min_child_weight min_data_in_bin
min_data_in_leaf min_data_per_group min_gain_to_split min_split_gain
min_sum_hessian_in_leaf monotone_constraints monotone_constraints_method
monotone_penalty n_jobs num_class num_leaves num_threads other_rate path_smooth
poisson_max_delta_step random_state reg_alpha reg_lambda scale_pos_weight seed sigmoid
subsample_for_bin subsample_freq top_rate tweedie_variance_power use_missing verbose
verbosity zero_as_missing
"""


def _read(model: Any, method: str, X: Any, sizes: Sequence[int]) -> Iterator[Any]:
    # A round that finds no split adds no tree. After another draw a later one may, and
    # then the first trees are not those of the first rounds.
    if model.n_estimators_ < model.n_estimators:
        settings = model.get_params()
        if model.boosting_type != "gbdt" or any(
            settings.get(name, off) != off for name, off in _DRAWS.items()
        ):
            raise NotCovered("some rounds added no tree")
    return (getattr(model, method)(X, num_iteration=int(size)) for size in sizes)


class _Rounds(NestedModels):
    def without_varying(self, estimator: Any) -> Any:
        # LightGBM's set_params keeps a second record of the size.
        return clone(estimator).set_params(n_estimators=None)


_PARAMETERS = {
    "boosting_type": one_of("gbdt", "goss", "rf"),
    "n_estimators": is_count,
    "objective": lambda value: not callable(value),
    **dict.fromkeys([*_DRAWS, *_OTHERS.split()], anything),
}

SHORTCUT = _Rounds(
    "smaller ensembles are read off the largest",
    dict.fromkeys(["LGBMClassifier", "LGBMRegressor"], _PARAMETERS),
    _read,
    ("sample_weight", "init_score", "feature_name", "categorical_feature"),
    varying=("n_estimators",),
)
