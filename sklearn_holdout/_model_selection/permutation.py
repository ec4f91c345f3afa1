"""``permutation_test_score``."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from math import ceil
from typing import Any

import numpy as np
from joblib import effective_n_jobs
from sklearn.utils import check_random_state
from sklearn.utils.parallel import Parallel, delayed

from .._data import (
    FloatArray,
    IntArray,
    check_count,
    check_indices,
    count_rows,
    encode_labels,
    take_rows,
)
from .._engine import HeldOutPredictions, predict_held_out
from .._engine.permuted import PermutedRun
from .._engine.refit import CannotCopy
from .._meta_estimators import Binding
from .._meta_estimators.weights import is_routing
from .._metrics import LABELS
from .._shortcuts.base import TOLERANCE, NotCovered
from .._splitters.redrawing import has_fixed_splits, redrawing
from .._splitters.splits import Splits, draw_splits
from .._splitters.traits import split_keywords
from .arguments import Arguments, read_arguments
from .candidates import CandidateScorer, are_tied
from .nested import bind_candidates
from .prediction_scores import PredictionScorer
from .scorers import Scorers
from .validation import check_defined_on_splits, check_one_metric

# A block of permutations, with their splits, holds at most this many positions.
_BLOCK_VALUES = 2**22
# In a smaller block, the shared work and its check would not pay.
_LEAST_BLOCK = 4


def permutation_test_score(
    estimator: Any,
    X: Any,
    y: Any,
    *,
    groups: Any = None,
    times: Any = None,
    cv: Any = None,
    n_permutations: int = 100,
    n_jobs: int | None = None,
    random_state: Any = 0,
    verbose: int = 0,
    scoring: Any = None,
    params: dict[str, Any] | None = None,
    engine: str = "auto",
) -> tuple[float, FloatArray, float]:
    """Test whether a cross-validated score beats those on shuffled targets.

    The arguments and results are those of
    :func:`sklearn.model_selection.permutation_test_score`, with ``times`` and
    ``engine`` added. The same seed gives the same permutations.

    Parameters
    ----------
    estimator, X, y
        As in :func:`cross_validate`.
    groups : array-like of shape (n_samples,), default=None
        Targets are shuffled only within a group. A group splitter gets them too, but
        they do not shape the default folds.
    times, cv
        As in :func:`cross_validate`. The splits are drawn again for each permutation.
    n_permutations : int, default=100
        How often to shuffle the target.
    n_jobs : int, default=None
        How many workers share the permutations.
    random_state : int, RandomState or None, default=0
        Seeds the permutations.
    verbose : int, default=0
        How much joblib says of its progress.
    scoring, params, engine
        As in :func:`cross_val_score`.

    Returns
    -------
    score : float
        The mean score over the splits, on the real target.
    permutation_scores : ndarray of shape (n_permutations,)
        The same on each shuffled target.
    pvalue : float
        The share of all those scores, the real one included, that reach the real one.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> from sklearn.linear_model import RidgeClassifier
    >>> from sklearn_holdout import permutation_test_score
    >>> X, y = load_iris(return_X_y=True)
    >>> score, _, pvalue = permutation_test_score(
    ...     RidgeClassifier(), X, y, n_permutations=19
    ... )
    >>> print(round(score, 2), pvalue)
    0.82 0.05
    """
    check_count(n_permutations, "n_permutations")
    rng, n_rows = check_random_state(random_state), count_rows(y, "y")
    check_indices({"X": X, "groups": groups})
    scorers = Scorers.of(estimator, check_one_metric(scoring), "raise")
    shape_splits = is_routing() or "groups" in split_keywords(cv, groups, times)
    given = estimator, X, y, cv, groups if shape_splits else None, times, params
    arguments = read_arguments("permutation_test_score", *given, scorers.together)
    codes = None if groups is None else encode_labels(groups, "groups", n_rows).codes
    (binding,) = bind_candidates(arguments, [estimator])
    scorer = _TargetScorer(arguments, scorers, estimator, binding, engine)
    score = scorer.mean_score(arguments)
    orders = _permutations(n_rows, codes, n_permutations, rng)
    calls = scorer.calls(orders, n_permutations, effective_n_jobs(n_jobs), score)
    permuted = np.hstack(Parallel(n_jobs=n_jobs, verbose=verbose)(calls))
    return score, permuted, (np.sum(permuted >= score) + 1.0) / (n_permutations + 1)


def _permutations(
    n_rows: int, groups: IntArray | None, count: int, rng: np.random.RandomState
) -> Iterator[IntArray]:
    """Yield orders of the rows, drawn group by group as scikit-learn draws them."""
    if groups is None:
        yield from (rng.permutation(n_rows) for _ in range(count))
        return
    rows = groups.argsort(kind="stable")
    members = np.split(rows, np.bincount(groups).cumsum()[:-1])
    for _ in range(count):
        order = np.empty(n_rows, dtype=np.intp)
        order[rows] = np.concatenate([rng.permutation(each) for each in members])
        yield order


@dataclass(frozen=True)
class _TargetScorer:
    """Cross-validates one estimator on the real target, or on a permutation of it."""

    arguments: Arguments
    scorers: Scorers
    estimator: Any
    binding: Binding
    engine: str

    def calls(
        self, orders: Iterator[IntArray], count: int, n_workers: int, real_score: float
    ) -> Iterator[Any]:
        """Yield joblib's calls: for blocks of orders, or else for each one."""
        real, is_fixed = self.arguments, has_fixed_splits(self.arguments.splitter)
        scorer = CandidateScorer(real, self.scorers, self.engine, n_jobs=1)
        plan = scorer.plan(self.estimator, self.binding)
        reader = plan.from_predictions.get("score")
        n_values = real.splits.n_rows * (1 if is_fixed else 1 + real.splits.n_splits)
        size, run = min(ceil(count / n_workers), _BLOCK_VALUES // n_values), None
        # Weights and costs by row stay in place, whereas a block moves the targets.
        reads_rows = reader is None or reader.params or reader.scorer.row_scores
        if size >= _LEAST_BLOCK and not reads_rows:
            with suppress(NotCovered):
                run = PermutedRun(scorer.cv, plan.candidate, is_fixed)
        if run is None or reader is None:
            yield from (delayed(self.permuted_score)(o, real_score) for o in orders)
            return
        labels = scorer.cv.labels if reader.classifier and reader.target else None
        draw = redrawing(real.splitter, real.X, real.y, labels, real.split_params)
        for start in range(0, count, size):
            block = np.empty((min(size, count - start), real.splits.n_rows), np.intp)
            drawn = []
            # Each order is followed by its splits, since they may share a generator.
            for row, order in zip(block, orders, strict=False):
                row[:] = order
                drawn.append(real.splits if is_fixed else draw(order))
            yield delayed(self._block_scores)(run, reader, block, drawn, real_score)

    def permuted_score(
        self, order: IntArray, real_score: float, splits: Splits | None = None
    ) -> float:
        real = self.arguments
        y = take_rows(real.y, order)
        if splits is None and not has_fixed_splits(real.splitter):
            splits = draw_splits(real.splitter, real.X, y, **real.split_params)
        permuted = replace(real, y=y, splits=splits or real.splits)
        return self.mean_score(permuted, real_score)

    def _block_scores(
        self,
        run: PermutedRun,
        reader: PredictionScorer,
        orders: IntArray,
        drawn: list[Splits],
        real_score: float,
    ) -> FloatArray:
        try:
            by_split = [
                np.hstack([_scores(reader, batch) for batch in batches])
                for batches in run.predict(orders, drawn)
            ]
        except (CannotCopy, NotCovered):
            means, is_open = np.empty(len(orders)), np.ones(len(orders), dtype=bool)
        else:
            means = np.column_stack(by_split).mean(axis=1)
            # Scores that count labels already have scikit-learn's last digits.
            counts_labels = reader.classifier and reader.scorer.methods == LABELS
            is_open = np.isclose(means, real_score, TOLERANCE, 1e-12)
            is_open &= not counts_labels
        for k in np.flatnonzero(is_open):
            means[k] = self.permuted_score(orders[k], real_score, drawn[k])
        return means

    def mean_score(self, arguments: Arguments, rival: float | None = None) -> float:
        """Return it with scikit-learn's last digits, unless it is far from a rival."""
        scorer = CandidateScorer(arguments, self.scorers, self.engine, n_jobs=1)
        plan = scorer.plan(self.estimator, self.binding)
        check_defined_on_splits(scorer, plan)
        (held_out,) = predict_held_out(scorer.cv, [plan.candidate])
        scores = scorer.score(plan, held_out)
        _, test = scores.only_metric()
        if rival is None or are_tied(test.mean(), rival):
            plan.round_like_scikit_learn("score", held_out, test)
        return test.mean()


def _scores(reader: PredictionScorer, held_out: HeldOutPredictions) -> FloatArray:
    scores, replayed = reader.by_split(held_out)
    scores[list(replayed)] = list(replayed.values())
    return scores
