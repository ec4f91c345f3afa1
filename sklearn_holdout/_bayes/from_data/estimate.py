"""The public function: checks, the folds' work, and the result."""

from typing import Any

import numpy as np
from sklearn.utils.parallel import Parallel, delayed
from threadpoolctl import threadpool_limits

from ..._data import (
    FloatArray,
    IntArray,
    Ranks,
    Seed,
    as_random_state,
    brief_list,
    check_share,
    count_rows,
    encode_labels,
    encode_strata,
)
from ..._inference import Estimate
from .ensemble import N_MODELS, EnsemblePredictions, fit_ensemble
from .features import Features, read_features
from .interval import combine
from .neighbours import Neighbours
from .pooling import pool_predictions
from .splits import Split, find_originals, make_splits

_MOST_CLASSES = 1_000
# Rows times classes. Every model's prediction on each is kept: about 1 GB at the limit.
_MOST_CELLS = 20_000_000
_LINE_NEIGHBOURS = 8


def estimate_bayes_error(
    X: Any,
    y: Any,
    *,
    groups: Any = None,
    confidence: float = 0.95,
    n_jobs: int | None = None,
    random_state: Seed = 0,
) -> Estimate:
    """Estimate the least error rate that any classifier could reach on these columns.

    A panel of unlike models is cross-validated and pooled. ``high`` is the dependable
    end: a model whose error lies above it has room to improve. No method can bound
    the Bayes error from below, so ``value`` and ``low`` never prove a model optimal.

    Parameters
    ----------
    X : {array-like, sparse matrix, data frame} of shape (n_samples, n_features)
        Numbers, categories, text and dates; values may be missing or infinite. Every
        column is used, so leave out those that a model would not be given.
    y : array-like of shape (n_samples,)
        Labels of 2 to 1,000 classes. Rows times classes may reach 20 million.
    groups : array-like of shape (n_samples,), default=None
        Each row's group. The estimate is then for rows of new groups.
    confidence : float, default=0.95
        The level of the interval.
    n_jobs : int, default=None
        How many of the five folds to run at once. It does not change the result.
    random_state : int, RandomState, Generator or None, default=0
        Seeds the folds and the models.

    Returns
    -------
    Estimate
        The error rate, with a ``method`` that starts with ``"estimated"``.

    Examples
    --------
    A tenth of these labels are flipped, which no classifier can foresee.

    >>> import numpy as np
    >>> from sklearn_holdout import estimate_bayes_error
    >>> X = np.random.RandomState(0).normal(size=(300, 2))
    >>> y = (X[:, 0] > 0) ^ (np.arange(300) % 10 == 0)
    >>> bound = estimate_bayes_error(X, y)
    >>> bound.low < 0.1 < bound.high
    True
    """
    confidence = check_share(confidence, "confidence", example=0.95)
    rng = as_random_state(random_state)
    n_rows = count_rows(X)
    labels = _check_classes(y, n_rows)
    group_codes = None if groups is None else _check_groups(groups, n_rows)
    features = read_features(X, n_rows)
    originals = find_originals(features, labels)
    units = originals if group_codes is None else group_codes
    splits = make_splits(labels, units, originals, rng)
    seeds = rng.randint(2**31 - 1, size=len(splits)).tolist()
    with threadpool_limits(1):
        folds = Parallel(n_jobs=n_jobs)(
            delayed(_run_fold)(features, labels, units, split, seed)
            for split, seed in zip(splits, seeds, strict=True)
        )
        predictions, neighbours = _gather(folds, splits, labels)
        pooled = pool_predictions(predictions, labels, splits)
        ends = combine(pooled, neighbours, labels, [units, originals], confidence)
    method = f"estimated by {len(splits)}-fold cross-validation of a panel of models"
    if groups is not None:
        method += ", on new groups"
    if n_copies := np.count_nonzero(originals != np.arange(n_rows)):
        method += f"; copies held out with their originals: {n_copies:,}"
    return Estimate(*ends, confidence, method)


def _check_classes(y: Any, n_rows: int) -> IntArray:
    codes, classes = encode_labels(y, "y", n_rows)
    if len(classes) < 2:
        raise ValueError(
            f"y must hold at least 2 classes; got [{brief_list(classes)}]. "
            "Pass rows of every class."
        )
    if len(classes) == n_rows or isinstance(encode_strata(y, "y", n_rows), Ranks):
        raise ValueError(
            f"y must hold class labels that recur; got {len(classes):,} distinct "
            f"values in {n_rows:,} rows: {brief_list(classes, 3)}. Cut a continuous "
            "target into classes, or pass labels as text."
        )
    if len(classes) > _MOST_CLASSES:
        raise ValueError(
            f"y must hold at most {_MOST_CLASSES:,} classes; got {len(classes):,}. "
            "Merge the rare ones."
        )
    if n_rows * len(classes) > _MOST_CELLS:
        raise ValueError(
            f"With {len(classes):,} classes, X must have at most "
            f"{_MOST_CELLS // len(classes):,} rows; got {n_rows:,}. "
            "Pass a random sample."
        )
    return codes


def _check_groups(groups: Any, n_rows: int) -> IntArray:
    codes, names = encode_labels(groups, "groups", n_rows)
    if len(names) < 2:
        raise ValueError(
            f"groups must hold at least 2 groups; got only {brief_list(names)}. "
            "Leave groups out if the rows are independent."
        )
    return codes


def _run_fold(
    features: Features, y: IntArray, units: IntArray, split: Split, seed: int
) -> EnsemblePredictions:
    rows = features.take(np.concatenate(split))
    return fit_ensemble(rows, y[split.train], units[split.train], y.max() + 1, seed)


def _gather(
    folds: list[EnsemblePredictions], splits: list[Split], y: IntArray
) -> tuple[FloatArray, Neighbours | None]:
    """Put the folds' results in row order, emptying ``folds`` to free their memory."""
    predictions = np.empty((N_MODELS, len(y), y.max() + 1), dtype=np.float32)
    shape = (len(y), _LINE_NEIGHBOURS)
    distances, labels = np.full(shape, np.nan), np.zeros(shape, dtype=np.intp)
    for _, test in splits:
        predictions[:, test], near = folds.pop(0)
        if near is not None and near.labels.shape[1] >= _LINE_NEIGHBOURS:
            distances[test] = near.distances[:, :_LINE_NEIGHBOURS]
            labels[test] = near.labels[:, :_LINE_NEIGHBOURS]
    is_complete = not np.isnan(distances).any()
    return predictions, Neighbours(distances, labels) if is_complete else None
