"""A distance in which near rows share labels, and what the nearest rows say."""

from typing import NamedTuple

import numpy as np
from scipy.spatial.distance import cdist

from ..._data import BoolArray, FloatArray, IntArray

_STEPS = 50
_STEP_SIZE = 0.25
_QUERIES_PER_STEP = 128
_MOST_REFERENCES = 2_000
_MOST_LOG_WEIGHT = 9.0  # single precision cannot resolve narrower votes
_FIRST_VOTERS = 10
_NEIGHBOURS = 32
_MOST_TREE_COLUMNS = 6
_MOST_BRUTE_FORCE_ROWS = 10_000
_TIE_BREAK = 0.01


class Neighbours(NamedTuple):
    """Each query's nearest training rows, nearest first."""

    distances: FloatArray  # (n_queries, n_neighbours)
    labels: IntArray  # (n_queries, n_neighbours)


def learn_scales(
    X: FloatArray,
    y: IntArray,
    units: IntArray,
    relevant: BoolArray,
    rng: np.random.RandomState,
) -> FloatArray:
    """Scale the columns so that a vote weighted by ``exp(-distance**2)`` does best.

    This is neighbourhood components analysis (Goldberger et al., 2004) with a diagonal
    metric. Unlike a test of single columns or pairs, it finds columns that only matter
    together. Rows of one unit do not vote for each other.
    """
    X = X[:_MOST_REFERENCES].astype(np.float32)
    y, units = y[: len(X)], units[: len(X)]
    start = np.where(relevant, 1.0, 0.1)
    log_weights = np.log(start / _neighbourhood(X * np.sqrt(start)))
    momentum, second_moment = np.zeros_like(start), np.zeros_like(start)
    for step in range(1, _STEPS + 1):
        queries = rng.randint(len(X), size=_QUERIES_PER_STEP)
        slope = _vote_gradient(X, y, units, queries, np.exp(log_weights))
        # Adam, with a slight penalty that retires idle columns.
        slope -= 1e-3 * np.exp(log_weights / 2).clip(max=1)
        momentum += (slope - momentum) / min(step, 4)
        second_moment += (slope**2 - second_moment) / min(step, 20)
        log_weights += _STEP_SIZE * momentum / np.sqrt(second_moment + 1e-12)
        log_weights = log_weights.clip(max=_MOST_LOG_WEIGHT)
    return np.exp(log_weights / 2)


def _neighbourhood(X: FloatArray) -> float:
    """Return the squared distance that takes in a few rows beyond the nearest."""
    squares = np.sort(cdist(X[:_QUERIES_PER_STEP], X, "sqeuclidean"), axis=1)
    gaps = squares[:, min(_FIRST_VOTERS, len(X) - 1)] - squares[:, 1]
    # With many ties there is no gap, and any narrow vote will do.
    gap = float(np.median(gaps)) or 1.0
    # Where most rows have twins, those must outvote the many rows one step away.
    return gap if np.median(squares[:, 1]) else gap / 4


def _vote_gradient(
    X: FloatArray, y: IntArray, units: IntArray, queries: IntArray, weights: FloatArray
) -> FloatArray:
    """Differentiate the queries' mean log-likelihood by the log-weights."""
    Q, squares, weights = X[queries], X * X, weights.astype(np.float32)
    votes = (2 * weights * Q) @ X.T
    votes -= squares @ weights
    votes[units[queries, None] == units] = -1e30
    votes -= votes.max(axis=1, keepdims=True)
    np.exp(np.maximum(votes, -40, out=votes), out=votes)
    votes /= votes.sum(axis=1, keepdims=True)
    agrees = y[queries, None] == y
    right = np.einsum("qr,qr->q", votes, agrees)[:, None]
    # The offset keeps a mislabelled row from ruling the step.
    votes *= (agrees - right) / (right + 0.1)
    slope = 2 * (Q * (votes @ X)).sum(axis=0) - votes.sum(axis=0) @ squares
    return (weights * slope / len(queries)).astype(np.float64)


def find_neighbours(
    X: FloatArray, y: IntArray, rng: np.random.RandomState
) -> Neighbours:
    """Look up the rows after the first ``len(y)`` among those first ones."""
    from sklearn.neighbors import NearestNeighbors

    has_tree = X.shape[1] <= _MOST_TREE_COLUMNS
    n_references = len(y) if has_tree else min(len(y), _MOST_BRUTE_FORCE_ROWS)
    # A small random column gives each query its own draw among tied rows.
    X = np.column_stack([X, rng.uniform(0, _TIE_BREAK, len(X))])
    search = NearestNeighbors(
        n_neighbors=min(_NEIGHBOURS, n_references),
        algorithm="kd_tree" if has_tree else "brute",
        n_jobs=1,
    )
    distances, rows = search.fit(X[:n_references]).kneighbors(X[len(y) :])
    return Neighbours(distances, y[rows])


def vote(neighbours: Neighbours, n_classes: int, sharpness: float) -> FloatArray:
    """Return log-probabilities from a vote in which nearer rows count for more."""
    squares = neighbours.distances**2
    weights = np.exp(-sharpness * (squares - squares[:, :1]))
    votes = np.full((len(weights), n_classes), 0.5 / n_classes)
    np.add.at(votes, (np.arange(len(votes))[:, None], neighbours.labels), weights)
    return np.log(votes)
