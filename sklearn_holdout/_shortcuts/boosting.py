"""A boosted model's first stages are the smaller model of the same seed."""

from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Any

import numpy as np

from .base import NestedModels
from .checks import is_count, is_zero, unchecked


def _read(model: Any, method: str, X: Any, sizes: Sequence[int]) -> Iterator[Any]:
    is_log = method == "predict_log_proba"
    stages = getattr(model, f"staged_{'predict_proba' if is_log else method}")(X)
    response, done = np.empty(0), 0
    for size in sizes:
        # A model that stopped early gives its last stage for every larger size.
        for response in islice(stages, size - done):  # noqa: B007
            pass
        done = size
        if method == "decision_function" and response.shape[1:] == (1,):
            yield response[:, 0].copy()
        else:
            yield np.log(response) if is_log else np.array(response, ndmin=1)


_SHARED = {
    "verbose": is_zero,
    **unchecked("learning_rate loss max_depth max_features max_leaf_nodes tol"),
    **unchecked("min_samples_leaf n_iter_no_change random_state validation_fraction"),
    **unchecked("warm_start"),
}
_EXACT_SPLITS = _SHARED | {
    "n_estimators": is_count,
    **unchecked("alpha ccp_alpha criterion init min_impurity_decrease subsample"),
    **unchecked("min_samples_split min_weight_fraction_leaf"),
}
_BINNED_SPLITS = _SHARED | {
    "max_iter": is_count,
    **unchecked("categorical_features class_weight early_stopping interaction_cst"),
    **unchecked("l2_regularization max_bins monotonic_cst quantile scoring"),
}

SHORTCUT = NestedModels(
    "smaller ensembles are read off the largest",
    {
        "GradientBoostingClassifier": _EXACT_SPLITS,
        "GradientBoostingRegressor": _EXACT_SPLITS,
        "HistGradientBoostingClassifier": _BINNED_SPLITS,
        "HistGradientBoostingRegressor": _BINNED_SPLITS,
    },
    _read,
    varying=("n_estimators", "max_iter"),
    draws_seed=True,
    fit_keywords=("sample_weight", "X_val", "y_val", "sample_weight_val"),
)
