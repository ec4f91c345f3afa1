"""A search's ``cv_results_`` and ``engine_``."""

import warnings
from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy.stats import rankdata

from .._data import FloatArray
from .candidate_scores import CandidateScores


def tabulate_results(
    keys: Sequence[str],
    params: list[dict[str, Any]],
    scores: Sequence[CandidateScores],
    scores_train: bool,
) -> dict[str, Any]:
    """Return the keys, order and types that scikit-learn's searches give."""
    results: dict[str, Any] = {}
    _summarise(results, "fit_time", np.array([each.fit_time for each in scores]))
    _summarise(results, "score_time", np.array([each.score_time for each in scores]))
    for name in dict.fromkeys(name for each in params for name in each):
        results[f"param_{name}"] = _parameter_column(name, params)
    results["params"] = params
    for key in keys:
        for side in ("test", "train") if scores_train else ("test",):
            label = f"{side}_{key}"
            table = np.array([getattr(each, side)[key] for each in scores])
            names = [f"split{split}_{label}" for split in range(table.shape[1])]
            results.update(zip(names, table.T, strict=True))
            means = _summarise(results, label, table)
            if side == "test":
                means[:] = [
                    each.pooled.get(key, mean)
                    for each, mean in zip(scores, means, strict=True)
                ]
                results[f"rank_{label}"] = _rank(means)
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


def _summarise(results: dict[str, Any], label: str, table: FloatArray) -> FloatArray:
    with np.errstate(invalid="ignore"):
        results[f"mean_{label}"] = table.mean(axis=1)
        results[f"std_{label}"] = table.std(axis=1)
    return results[f"mean_{label}"]


def _rank(means: FloatArray) -> np.ndarray:
    losses = np.where(np.isnan(means), np.inf, -means)
    return rankdata(losses, method="min").astype(np.int32)


def _parameter_column(name: str, params: list[dict[str, Any]]) -> np.ma.MaskedArray:
    values = {i: each[name] for i, each in enumerate(params) if name in each}
    dtype: np.dtype = np.dtype(object)
    if all(np.isscalar(v) and not isinstance(v, str) for v in values.values()):
        dtype = np.array(list(values.values())).dtype
    column = np.empty(len(params), dtype=dtype)
    for index, value in values.items():
        column[index] = value
    return np.ma.MaskedArray(column, mask=[name not in each for each in params])
