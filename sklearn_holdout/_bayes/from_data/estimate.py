"""The public function: checks, the folds' work, and the result."""

from typing import Any

import numpy as np
from sklearn.utils.parallel import Parallel, delayed
from threadpoolctl import threadpool_limits

from ..._data import (
    FloatArray,
    IntArray,
    Labels,
    Ranks,
    Seed,
    as_random_state,
    brief_list,
    check_indices,
    check_share,
    cost_matrix,
    count_rows,
    encode_labels,
    encode_strata,
    find_times,
)
from ..._data.copies import find_copies
from ..._data.spellings import find_spellings
from ..._inference import Estimate
from ..._splitters.codes import Split
from .ensemble import EnsemblePredictions, fit_ensemble
from .features import Features, read_features
from .interval import estimate_from_probabilities
from .neighbours import Neighbours
from .pooling import pool_predictions
from .splits import make_splits, time_blocks

_MOST_CLASSES = 1_000
# Rows times classes. Every model's prediction for each is kept: 1.4 GB at the limit.
_MOST_CELLS = 20_000_000
_N_NEAREST = 8


def estimate_bayes_error(
    X: Any,
    y: Any,
    *,
    groups: Any = None,
    times: Any = None,
    costs: Any = None,
    confidence: float = 0.95,
    n_jobs: int | None = None,
    random_state: Seed = 0,
) -> Estimate:
    """Estimate the least error rate that any classifier could reach on these columns.

    An ensemble of unlike models is cross-validated. ``high`` is the dependable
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
    times : array-like of shape (n_samples,), default=None
        Each row's time. The estimate is then for later rows, and with ``groups`` for
        new groups at later times. Without either, dates in the index are the times.
    costs : mapping or array-like of shape (n_classes, n_classes), default=None
        ``{(true, predicted): cost}``, where a pair left out costs 0 if right and 1 if
        wrong, or a table ``[true][predicted]`` in the order of the sorted labels.
    confidence : float, default=0.95
        The level of the interval.
    n_jobs : int, default=None
        How many of the five folds to run at once. It does not change the result.
    random_state : int, RandomState, Generator or None, default=0
        Seeds the folds and the models.

    Returns
    -------
    Estimate
        The error rate or, with ``costs``, the least mean cost of a row. Its ``method``
        starts with ``"estimated"``.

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
    check_indices({"X": X, "y": y, "groups": groups, "times": times}, check_all=True)
    n_rows = count_rows(X)
    uses_time = times is not None or groups is None
    order = find_times(X, None, times, n_rows) if uses_time else None
    if times is None and order is not None and len(order.values) == 1:
        order = None
    return estimate_in_design(
        X,
        y,
        groups=groups,
        times=None if order is None else order.codes,
        costs=costs,
        confidence=check_share(confidence, "confidence", example=0.95),
        n_jobs=n_jobs,
        random_state=random_state,
    )


def estimate_in_design(
    X: Any,
    y: Any,
    *,
    groups: Any,
    times: IntArray | None,
    costs: Any,
    confidence: float,
    n_jobs: int | None,
    random_state: Seed,
) -> Estimate:
    """Estimate the Bayes error, given each row's rank in time, if that matters."""
    rng, n_rows = as_random_state(random_state), count_rows(X)
    labels, classes = _check_classes(y, n_rows)
    cost_table = cost_matrix(costs, classes)
    group_codes = None if groups is None else _check_groups(groups, n_rows)
    if times is not None and times.max() < 2:
        raise ValueError(
            f"times must hold at least 3 distinct times; got {times.max() + 1}. Leave "
            "times out, and dates out of the index, for rows of the same period."
        )
    features = read_features(X, n_rows)
    # With times alone, a row that recurs later is a fair thing to learn from.
    copies = find_copies(X, labels) if times is None or groups is not None else None
    originals = np.arange(n_rows) if copies is None else copies
    units = originals if group_codes is None else group_codes
    splits = make_splits(labels, units, originals, times, rng)
    periods = units if times is None else time_blocks(times)
    tested = np.concatenate([test for _, test in splits])
    with threadpool_limits(1):
        probabilities, neighbours = _cross_validate(
            features, labels, periods if groups is None else units, splits, n_jobs, rng
        )
        ends = estimate_from_probabilities(
            probabilities,
            neighbours,
            labels[tested],
            cost_table,
            [clusters[tested] for clusters in (originals, units, periods)],
            confidence,
        )
    method = f"estimated by {len(splits)}-fold cross-validation of an ensemble"
    method += ", on new groups" * (groups is not None)
    method += ", at later times" * (times is not None)
    if n_copies := np.count_nonzero(originals != np.arange(n_rows)):
        method += f"; copies held out with their originals: {n_copies:,}"
    return Estimate(*ends, confidence, method)


def _check_classes(y: Any, n_rows: int) -> Labels:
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
    return Labels(codes, classes)


def _check_groups(groups: Any, n_rows: int) -> IntArray:
    """Return codes, the same for names that differ only in case or outer spaces."""
    codes, names = encode_labels(groups, "groups", n_rows)
    if (spellings := find_spellings(names)) is not None:
        codes = spellings.firsts[codes]
    if not np.ptp(codes):
        raise ValueError(
            f"groups must hold at least 2 groups; got only {brief_list(names)}. "
            "Leave groups out if the rows are independent."
        )
    return codes


def _cross_validate(
    features: Features,
    y: IntArray,
    units: IntArray,
    splits: list[Split],
    n_jobs: int | None,
    rng: np.random.RandomState,
) -> tuple[FloatArray, Neighbours | None]:
    """Return the pooled probabilities and neighbours of test rows, split by split."""
    seeds = rng.randint(2**31 - 1, size=len(splits)).tolist()
    fitted = Parallel(n_jobs=n_jobs)(
        delayed(_fit_split)(features, y, units, split, seed)
        for split, seed in zip(splits, seeds, strict=True)
    )
    predictions, near = zip(*fitted, strict=True)
    labels = [y[test] for _, test in splits]
    return pool_predictions(predictions, labels, rng), _join_neighbours(near)


def _fit_split(
    features: Features, y: IntArray, units: IntArray, split: Split, seed: int
) -> EnsemblePredictions:
    rows, train = features.take(np.concatenate(split)), split[0]
    return fit_ensemble(rows, y[train], units[train], y.max() + 1, seed)


def _join_neighbours(by_split: tuple[Neighbours | None, ...]) -> Neighbours | None:
    """Stack the nearest few of every split, if each has as many."""
    if any(near is None or near.labels.shape[1] < _N_NEAREST for near in by_split):
        return None
    fields = zip(*by_split, strict=True)
    return Neighbours(
        *(np.vstack([a[:, :_N_NEAREST] for a in each]) for each in fields)
    )
