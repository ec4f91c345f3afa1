"""A search's candidates, as the models of a comparison."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import replace
from numbers import Integral, Real
from typing import Any

from sklearn.model_selection import ParameterGrid, ParameterSampler

from .._data import brief
from .._model_selection.candidates import with_params
from .arguments import Options


def is_search(estimators: Any) -> bool:
    has_space = any(
        hasattr(estimators, k) for k in ("param_grid", "param_distributions")
    )
    return has_space and hasattr(estimators, "estimator")


def read_search(
    search: Any, options: Options
) -> tuple[dict[str, Any], dict[str, dict[str, Any]], Options]:
    """Return the candidates and their parameters by name, and the call's options.

    The search's own ``cv``, ``scoring`` and ``n_jobs`` fill in what the call left out.
    """
    if hasattr(search, "cv_results_"):
        raise ValueError(
            "estimators must be an unfitted search; got a fitted one. Pass "
            "clone(search) to compare its candidates, or evaluate(search, ...) with "
            'cv="prefit" to score its choice on new rows.'
        )
    if hasattr(search, "param_grid"):
        settings = list(ParameterGrid(search.param_grid))
    else:
        n_candidates = getattr(search, "n_iter", None) or search.n_candidates
        space, seed = search.param_distributions, search.random_state
        settings = list(ParameterSampler(space, n_candidates, random_state=seed))
    params = dict(zip(_name(settings), settings, strict=True))
    candidates = {name: with_params(search.estimator, p) for name, p in params.items()}
    own = {"cv": search.cv, "scoring": _ranking_first(search), "n_jobs": search.n_jobs}
    unset = {
        name: value for name, value in own.items() if getattr(options, name) is None
    }
    return candidates, params, replace(options, **unset)


def _ranking_first(search: Any) -> Any:
    scoring, refit = search.scoring, search.refit
    if isinstance(scoring, Mapping) and isinstance(refit, str) and refit in scoring:
        return {refit: scoring[refit]} | dict(scoring)
    if isinstance(scoring, list | tuple | set) and refit in scoring:
        return [refit, *sorted(set(scoring) - {refit})]
    return scoring


def _name(settings: list[dict[str, Any]]) -> list[str]:
    """Spell each setting briefly, leaving out the steps' names where that is clear."""
    keys = {key for setting in settings for key in setting}
    endings = Counter(key.rpartition("__")[2] for key in keys)
    short = {key: key.rpartition("__")[2] for key in keys}
    short = {key: end if endings[end] == 1 else key for key, end in short.items()}
    names = [
        ", ".join(f"{short[key]}={_spell(value)}" for key, value in setting.items())
        or "defaults"
        for setting in settings
    ]
    counts = Counter(names)
    return [
        name if counts[name] == 1 else f"{name} #{index}"
        for index, name in enumerate(names)
    ]


def _spell(value: Any) -> str:
    is_fraction = isinstance(value, Real) and not isinstance(value, Integral)
    return f"{value:.3g}" if is_fraction else brief(value)
