"""Linear, kernel and tree models. Each scores the classes of some query rows.

Labels are 0, 1, ... with none absent, and scores are log-probabilities up to a
constant per row.
"""

from typing import Any

import numpy as np
from scipy import linalg
from sklearn.utils import gen_batches

from ..._data import FloatArray, IntArray
from .label_noise import fit_noisy_softmax, noisy_softmax

_LANDMARKS = 400
_BLOCK_ROWS = 4_096
_FOREST_TREES = 40
_BOOSTED_TREES = 60
_TREE_LEAVES = 16
# A typical p(1 - p): it scales the weights so that the loss is about equally curved.
_CURVATURE = 0.1


def linear_scores(X: Any, y: IntArray, queries: Any, *, penalty: float) -> FloatArray:
    """Logistic regression with label noise, for dense or sparse columns."""
    shape = y.max() + 1, X.shape[1] + 1
    squares = np.append((X * X).sum(axis=0), len(y))
    penalties = np.append(np.full(X.shape[1], penalty), 0)
    scales = (_CURVATURE * squares + penalties) ** -0.5

    def score(weights: FloatArray, rows: Any = X) -> FloatArray:
        scaled = weights.reshape(shape) * scales
        return np.add(scaled[:, :-1] @ rows.T, scaled[:, -1:], order="C")

    def transpose(residuals: FloatArray) -> FloatArray:
        return (np.column_stack([residuals @ X, residuals.sum(1)]) * scales).ravel()

    ridge = np.tile(penalties * scales**2, shape[0])
    weights, noise = fit_noisy_softmax(score, transpose, y, 0 * ridge, ridge)
    return np.log(noisy_softmax(score(weights, queries), noise).T + 1e-9)


def kernel_scores(
    X: FloatArray, y: IntArray, queries: FloatArray, *, gamma: float, ridge: float
) -> FloatArray:
    """Kernel ridge regression on the labels, through a fixed number of landmarks."""
    from sklearn.metrics.pairwise import rbf_kernel

    landmarks = X[:_LANDMARKS]
    priors = np.bincount(y) / len(y)
    targets = np.eye(len(priors)) - priors
    gram = ridge * (rbf_kernel(landmarks, gamma=gamma) + 1e-4 * np.eye(len(landmarks)))
    moments = np.zeros((len(landmarks), len(priors)))
    for block in gen_batches(len(X), _BLOCK_ROWS):
        features = rbf_kernel(X[block], landmarks, gamma=gamma)
        gram += features.T @ features
        moments += features.T @ targets[y[block]]
    weights = linalg.cho_solve(linalg.cho_factor(gram), moments)
    fitted = [
        rbf_kernel(queries[block], landmarks, gamma=gamma) @ weights
        for block in gen_batches(len(queries), _BLOCK_ROWS)
    ]
    # Roughly the slope of log-odds against probability.
    return 4 * (priors + np.vstack(fitted))


def forest_scores(
    X: FloatArray, y: IntArray, queries: FloatArray, *, seed: int
) -> FloatArray:
    """Extremely randomised trees."""
    from sklearn.ensemble import ExtraTreesClassifier

    model = ExtraTreesClassifier(
        _FOREST_TREES,
        min_samples_leaf=2,
        max_features=min(X.shape[1], 1 + round(X.shape[1] ** 0.5)),
        n_jobs=1,
        random_state=seed,
    )
    return np.log(model.fit(X, y).predict_proba(queries) + 0.05 / (y.max() + 1))


def tree_scores(
    X: FloatArray, y: IntArray, queries: FloatArray, *, seed: int
) -> FloatArray:
    """One small tree, for labels that follow a few sharp rules."""
    from sklearn.tree import DecisionTreeClassifier

    model = DecisionTreeClassifier(
        criterion="entropy",
        max_leaf_nodes=_TREE_LEAVES,
        min_samples_leaf=5,
        random_state=seed,
    )
    return np.log(model.fit(X, y).predict_proba(queries) + 0.05 / (y.max() + 1))


def boosting_scores(
    X: FloatArray, y: IntArray, queries: FloatArray, *, seed: int
) -> FloatArray:
    """Gradient boosting. Each class has its own trees, so more classes get fewer."""
    from sklearn.ensemble import HistGradientBoostingClassifier

    n_classes = y.max() + 1
    growth = max(1.0, len(y) / 2_000) ** 0.25
    n_rounds = _BOOSTED_TREES * growth * min(1.0, 1.5 / (n_classes - 1))
    model = HistGradientBoostingClassifier(
        learning_rate=min(0.5, 8 * growth / n_rounds),
        max_iter=max(2, int(n_rounds)),
        max_leaf_nodes=int(8 * growth),
        min_samples_leaf=int(np.clip(len(y) // 20, 1, 20)),
        l2_regularization=1.0,
        early_stopping=False,
        random_state=seed,
    )
    scores = model.fit(X, y).decision_function(queries)
    return scores if scores.ndim == 2 else np.column_stack([0 * scores, scores])
