"""A search's ``cv_results_`` and ``engine_``."""

import warnings
from collections import Counter
from collections.abc import Sequence
from numbers import Integral
from typing import Any

import numpy as np
from scipy.stats import rankdata

from .._data import FloatArray, IntArray, brief, take_rows
from .candidate_scores import CandidateScores
from .candidates import CandidateScorer


def tabulate_results(
    keys: Sequence[str],
    params: list[dict[str, Any]],
    scores: Sequence[CandidateScores],
    scorer: CandidateScorer,
) -> dict[str, Any]:
    """Return the keys, order and types that scikit-learn's searches give.

    After a race, a candidate's means are over the first splits, which it ran.
    """
    results: dict[str, Any] = {}
    n_run = np.array([each.n_splits for each in scores])
    is_run = np.arange(scorer.cv.splits.n_splits) < n_run[:, None]
    # A mask changes how sums are rounded, and so which of two equal means wins.
    counted = True if is_run.all() else is_run

    def summarise(label: str, rows: list[FloatArray]) -> FloatArray:
        table = np.full(is_run.shape, np.nan)
        table[is_run] = np.concatenate(rows)
        if label.startswith(("test_", "train_")):
            names = [f"split{split}_{label}" for split in range(len(table.T))]
            results.update(zip(names, table.T, strict=True))
        with np.errstate(invalid="ignore"):
            results[f"mean_{label}"] = table.mean(axis=1, where=counted)
            results[f"std_{label}"] = table.std(axis=1, where=counted)
        return results[f"mean_{label}"]

    summarise("fit_time", [each.fit_time for each in scores])
    summarise("score_time", [each.score_time for each in scores])
    for name in dict.fromkeys(name for each in params for name in each):
        results[f"param_{name}"] = _parameter_column(name, params)
    results["params"] = params
    for key in keys:
        for side in ("test", "train") if scorer.scores_train else ("test",):
            label = f"{side}_{key}"
            means = summarise(label, [getattr(each, side)[key] for each in scores])
            if side == "test":
                means[:] = [
                    each.pooled.get(key, mean)
                    for each, mean in zip(scores, means, strict=True)
                ]
                results[f"rank_{label}"] = _rank(means, n_run)
            if not np.isfinite(means).all():
                warnings.warn(
                    f"One or more of the {side} scores are non-finite: {means}",
                    UserWarning,
                    stacklevel=4,
                )
    return results


def describe_engines(scores: Sequence[CandidateScores]) -> str:
    """Say how the candidates were run, shortcuts first."""
    if len({each.engine for each in scores}) == 1:
        return scores[0].engine
    kinds = Counter(each.engine.split(" (")[0] for each in scores)
    order = sorted(kinds, key=lambda kind: (kind.startswith("refit"), -kinds[kind]))
    return "; ".join(
        f"{kind} ({kinds[kind]} of {len(scores)} candidates)" for kind in order[:3]
    )


def choose_best(
    results: dict[str, Any], refit: Any, multimetric: bool
) -> dict[str, Any]:
    """Return the search's attributes that name its winner, if it is to have one."""
    if multimetric and not refit:
        return {}
    best: dict[str, Any] = {}
    if callable(refit):
        index = _ask_for_best(refit, results)
    else:
        key = refit if multimetric else "score"
        index = results[f"rank_test_{key}"].argmin()
        best["best_score_"] = results[f"mean_test_{key}"][index]
    return best | {"best_index_": index, "best_params_": results["params"][index]}


def _ask_for_best(refit: Any, results: dict[str, Any]) -> Any:
    """Let the user's function choose among the candidates that ran every split."""
    rows = np.arange(len(results["params"]))
    if (n_run := results.get("n_splits_run")) is not None:
        rows = rows[n_run == n_run.max()]
        results = {name: take_rows(column, rows) for name, column in results.items()}
    index = refit(results)
    if not isinstance(index, Integral):
        raise TypeError(f"best_index_ returned is not an integer: {brief(index)}.")
    if not 0 <= int(index) < len(rows):
        raise IndexError(f"best_index_ index out of range: {index}.")
    return rows[int(index)]


def _rank(means: FloatArray, n_run: IntArray) -> np.ndarray:
    """Rank by the splits run, then by the mean. NaN comes last."""
    by_mean = rankdata(np.where(np.isnan(means), np.inf, -means), method="min")
    order = np.where(np.isnan(means), np.inf, by_mean - n_run * len(means))
    return rankdata(order, method="min").astype(np.int32)


def _parameter_column(name: str, params: list[dict[str, Any]]) -> np.ma.MaskedArray:
    values = {i: each[name] for i, each in enumerate(params) if name in each}
    dtype: np.dtype = np.dtype(object)
    if all(np.isscalar(v) and not isinstance(v, str) for v in values.values()):
        dtype = np.array(list(values.values())).dtype
    column = np.empty(len(params), dtype=dtype)
    for index, value in values.items():
        column[index] = value
    return np.ma.MaskedArray(column, mask=[name not in each for each in params])
