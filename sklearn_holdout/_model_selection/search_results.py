"""A search's ``cv_results_`` and ``engine_``."""

import warnings
from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy.stats import rankdata

from .._data import FloatArray
from .candidates import CandidateScorer, Scores


def tabulate_results(
    scorer: CandidateScorer,
    keys: Sequence[str],
    settings: list[dict[str, Any]],
    scores: Sequence[Scores],
) -> dict[str, Any]:
    """Return the keys, order and types that scikit-learn's searches give."""
    results: dict[str, Any] = {}
    _summarise(results, "fit_time", np.array([found.fit_time for found in scores]))
    _summarise(results, "score_time", np.array([found.score_time for found in scores]))
    for name in dict.fromkeys(name for setting in settings for name in setting):
        results[f"param_{name}"] = _parameter_column(name, settings)
    results["params"] = settings
    for key in keys:
        for side in ("test", "train") if scorer.scores_train else ("test",):
            label = f"{side}_{key}"
            table = np.array(
                [scorer.on_splits(getattr(found, side), key) for found in scores]
            )
            names = [f"split{split}_{label}" for split in range(table.shape[1])]
            results.update(zip(names, table.T, strict=True))
            means = _summarise(results, label, table)
            if side == "test":
                means[:] = [
                    found.pooled.get(key, mean)
                    for found, mean in zip(scores, means, strict=True)
                ]
                results[f"rank_{label}"] = _rank(means)
            if not np.isfinite(means).all():
                warnings.warn(
                    f"One or more of the {side} scores are non-finite: {means}",
                    UserWarning,
                    stacklevel=4,
                )
    return results


def describe_engines(scores: Sequence[Scores]) -> str:
    """Say how the candidates were run, shortcuts first."""
    if len({found.engine for found in scores}) == 1:
        return scores[0].engine
    kinds = Counter(found.engine.split(" (")[0] for found in scores)
    order = sorted(kinds, key=lambda kind: (kind.startswith("refit"), -kinds[kind]))
    return "; ".join(
        f"{kind} ({kinds[kind]} of {len(scores)} candidates)" for kind in order[:3]
    )


def _summarise(results: dict[str, Any], label: str, table: FloatArray) -> FloatArray:
    with np.errstate(invalid="ignore"):
        results[f"mean_{label}"], results[f"std_{label}"] = (
            table.mean(axis=1),
            table.std(axis=1),
        )
    return results[f"mean_{label}"]


def _rank(means: FloatArray) -> np.ndarray:
    return rankdata(np.where(np.isnan(means), np.inf, -means), method="min").astype(
        np.int32
    )


def _parameter_column(name: str, settings: list[dict[str, Any]]) -> np.ma.MaskedArray:
    values = {i: setting[name] for i, setting in enumerate(settings) if name in setting}
    dtype: np.dtype = np.dtype(object)
    if all(np.isscalar(v) and not isinstance(v, str) for v in values.values()):
        dtype = np.array(list(values.values())).dtype
    column = np.empty(len(settings), dtype=dtype)
    for index, value in values.items():
        column[index] = value
    return np.ma.MaskedArray(column, mask=[name not in setting for setting in settings])
