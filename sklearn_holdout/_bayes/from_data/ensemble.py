"""One split: an ensemble of unlike models learns from train, and predicts test."""

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import numpy as np
from scipy.special import log_softmax
from threadpoolctl import threadpool_limits

from ..._data import FloatArray, IntArray
from .features import Features
from .gaussians import gaussian_scores
from .learners import (
    boosting_scores,
    forest_scores,
    kernel_scores,
    linear_scores,
    tree_scores,
)
from .neighbours import Neighbours, find_neighbours, learn_scales, vote
from .scaling import additive_basis, scale_features
from .screening import find_relevant, shortlist

N_MODELS = 17
# No model may rule a class out: the least log-probability that one can give.
_LEAST_LOG = -12.0
# For the models that gain least from more rows, or pay most for them.
_MOST_ROWS = 20_000
# Rows times classes, for the models whose time or memory grows with both.
_MOST_CELLS = 500_000
# As shares of the largest learned scale: columns below the first are left out of
# the distance, and those above the second are relevant whatever the tests said.
_LEAST_SCALE, _RELEVANT_SCALE = 0.15, 0.7


class EnsemblePredictions(NamedTuple):
    """What the models of one split predict for its test rows."""

    log_probabilities: FloatArray  # (N_MODELS, n_classes, n_test_rows)
    neighbours: Neighbours | None  # None if there was nothing to learn from


def fit_ensemble(
    features: Features, y: IntArray, units: IntArray, n_classes: int, seed: int
) -> EnsemblePredictions:
    """Train on the first ``len(y)`` rows, which are shuffled, and predict the rest."""
    classes, y = np.unique(y, return_inverse=True)
    n_queries = len(features.numbers) - len(y)
    predictions = np.full(
        (N_MODELS, n_classes, n_queries), _LEAST_LOG, dtype=np.float32
    )
    # Sums depend on the number of threads, and the result must not.
    with threadpool_limits(1):
        X = scale_features(features, y) if len(classes) > 1 else np.empty((0, 0))
        if not X.shape[1]:
            predictions[:, classes] = np.log(np.bincount(y) / len(y))[:, None]
            return EnsemblePredictions(predictions, None)
        views = _make_views(X, y, units, seed)
        near = find_neighbours(views.stretched, y, np.random.RandomState(seed))
        scores = _score(views, y, near, seed)
        for prediction, score in zip(predictions, scores, strict=True):
            prediction[classes] = log_softmax(score.T, axis=0).clip(_LEAST_LOG)
    return EnsemblePredictions(
        predictions, Neighbours(near.distances, classes[near.labels])
    )


class _Views(NamedTuple):
    """The same rows, seen through fewer and fewer columns."""

    whole: Any  # every column, dense or sparse
    short: FloatArray  # a few dozen columns at most
    relevant: FloatArray  # those of them that bear on the label
    stretched: FloatArray  # those in the learned distance, on its scale


def _make_views(X: Any, y: IntArray, units: IntArray, seed: int) -> _Views:
    short = shortlist(X, y, seed)
    train = short[: len(y)]
    relevant = find_relevant(train, y)
    scales = learn_scales(train, y, units, relevant, np.random.RandomState(seed))
    is_used = scales >= _LEAST_SCALE * scales.max()
    relevant = relevant | (scales >= _RELEVANT_SCALE * scales.max())
    return _Views(X, short, short[:, relevant], (short * scales)[:, is_used])


def _score(
    views: _Views, y: IntArray, near: Neighbours, seed: int
) -> Iterator[FloatArray]:
    n_classes = y.max() + 1

    def fit(
        model: Callable[..., FloatArray], X: Any, most: int = _MOST_ROWS, **options: Any
    ) -> FloatArray:
        seen, labels = np.unique(y[:most], return_inverse=True)
        scores = np.full((X.shape[0] - len(y), n_classes), -np.inf)
        scores[:, seen] = model(X[: len(labels)], labels, X[len(y) :], **options)
        return scores

    whole, short, relevant, stretched = views
    few_rows = min(_MOST_ROWS, _MOST_CELLS // n_classes)
    additive = additive_basis(short, min(len(y), few_rows))
    yield fit(linear_scores, whole, len(y), penalty=8.0)
    yield fit(linear_scores, additive, few_rows, penalty=0.1)
    yield fit(linear_scores, additive, few_rows, penalty=3.0)
    yield fit(gaussian_scores, short, n_parts=1, shape="shared")
    yield fit(gaussian_scores, relevant, n_parts=1, shape="diagonal")
    yield fit(gaussian_scores, relevant, n_parts=1, shape="full")
    yield fit(gaussian_scores, relevant, n_parts=2, shape="shared")
    yield fit(gaussian_scores, relevant, n_parts=4, shape="shared")
    yield fit(gaussian_scores, relevant, n_parts=3, shape="full")
    yield fit(kernel_scores, short, gamma=0.5 / short.shape[1], ridge=0.3)
    yield fit(kernel_scores, stretched, gamma=0.02, ridge=0.03)
    yield fit(kernel_scores, stretched, gamma=0.15, ridge=0.3)
    yield vote(near, n_classes, sharpness=1.0)
    yield vote(near, n_classes, sharpness=0.0)
    trees = [
        (tree_scores, short, few_rows),
        (forest_scores, relevant, few_rows),
        (boosting_scores, short, len(y)),
    ]
    for model, X, most in trees:
        # Trees learn nothing from under two rows a class, and scikit-learn warns of it.
        can_learn = 2 * len(np.unique(y[:most])) <= min(len(y), most)
        yield (
            fit(model, X, most, seed=seed) if can_learn else vote(near, n_classes, 1.0)
        )
