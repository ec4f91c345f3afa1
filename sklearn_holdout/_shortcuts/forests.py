"""A forest's first trees are the smaller forest of the same seed."""

from collections.abc import Iterator, Sequence
from copy import copy
from itertools import pairwise
from typing import Any

import numpy as np
from sklearn.base import is_classifier
from sklearn.utils import check_array

from .base import NestedModels
from .checks import is_count, is_zero, one_of, unchecked


def _read(forest: Any, method: str, X: Any, sizes: Sequence[int]) -> Iterator[Any]:
    first_trees = copy(forest)
    if forest.n_outputs_ > 1 or method not in ("predict", "predict_proba"):
        for size in sizes:
            first_trees.estimators_ = forest.estimators_[:size]
            yield getattr(first_trees, method)(X)
        return
    # One tree through the forest's own method applies its checks of X.
    first_trees.estimators_ = forest.estimators_[:1]
    votes = "predict_proba" if is_classifier(forest) else "predict"
    total = getattr(first_trees, votes)(X)
    X = check_array(X, accept_sparse="csr", dtype=np.float32, ensure_all_finite=False)
    for done, size in pairwise([1, *sizes]):
        for tree in forest.estimators_[done:size]:
            total += getattr(tree, votes)(X, check_input=False)
        mean = total / size
        yield mean if method == votes else forest.classes_[mean.argmax(axis=1)]


_PARAMETERS = {
    "categorical_features": one_of(None),
    "n_estimators": is_count,
    "oob_score": one_of(False),
    "verbose": is_zero,
    **unchecked(
        "bootstrap ccp_alpha class_weight criterion max_depth max_features "
        "max_leaf_nodes max_samples min_impurity_decrease min_samples_leaf "
        "min_samples_split min_weight_fraction_leaf monotonic_cst n_jobs "
        "random_state warm_start"
    ),
}

SHORTCUT = NestedModels(
    "smaller ensembles are read off the largest",
    dict.fromkeys(
        [
            "ExtraTreesClassifier",
            "ExtraTreesRegressor",
            "RandomForestClassifier",
            "RandomForestRegressor",
        ],
        _PARAMETERS,
    ),
    _read,
    varying=("n_estimators",),
    draws_seed=True,
)
