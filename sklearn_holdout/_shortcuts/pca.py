"""The exact solvers of PCA find all components, and keep the first."""

from copy import copy
from typing import Any

import numpy as np
from scipy import sparse

from .base import NestedSteps
from .checks import is_count, one_of, unchecked


def _exact_solver(pca: Any, n_rows: int, n_columns: int) -> str | None:
    """Name the solver by the rule that ``PCA`` documents, unless it is randomized."""
    if pca.svd_solver != "auto":
        return pca.svd_solver
    if n_columns <= 1000 and n_rows >= 10 * n_columns:
        return "covariance_eigh"
    shorter, longer = sorted([n_rows, n_columns])
    return "full" if longer <= 500 or pca.n_components >= 0.8 * shorter else None


def _is_nested(smallest: Any, X: Any) -> bool:
    if sparse.issparse(X):
        return smallest.svd_solver == "covariance_eigh"
    shape = np.shape(X) if hasattr(X, "shape") else np.array(X, dtype=object).shape
    return len(shape) == 2 and _exact_solver(smallest, *shape) is not None


def _cut(largest: Any, size: int, X: Any, output: Any) -> tuple[Any, Any]:
    pca = copy(largest)
    pca.n_components = pca.n_components_ = size
    pca.components_ = largest.components_[:size].copy(order="K")
    pca.explained_variance_ = largest.explained_variance_[:size]
    # Only the full solver's train scores are not a product with the components.
    if _exact_solver(pca, pca.n_samples_, pca.n_features_in_) != "full":
        return pca, pca.transform(X)
    return pca, getattr(output, "iloc", output)[:, :size]


SHORTCUT = NestedSteps(
    "fewer components are cut from the most",
    {
        "PCA": {
            "n_components": is_count,
            "svd_solver": one_of("auto", "full", "covariance_eigh"),
            **unchecked("copy iterated_power n_oversamples power_iteration_normalizer"),
            **unchecked("random_state tol whiten"),
        }
    },
    _cut,
    _is_nested,
    varying=("n_components",),
)
