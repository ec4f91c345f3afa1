"""Any folds of small data: the model's own L-BFGS run, without the checks around it.

Newton steps reach the optimum, where a real fit does not stop, so some label in most
large folds would be undecided. The same run stops at the same point, unless it is so
long or ill-conditioned that rounding errors grow.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np

from ..._data import FloatArray
from .._moments import EPSILON, choose_labels
from ..agreement import DISAGREED
from ..base import TOLERANCE, NotCovered, SplitData
from .objective import DesignMatrix, uses_lbfgs
from .solver import fit_coefficients, run_lbfgs

# Beyond this many rows times coefficients, the checks are a small part of a fit.
_LARGEST_PROBLEM = 200_000
# Rounding errors grow with the evaluations and with the range of the curvatures met.
# Within these limits, a run with other rounding was measured to end within 1e-9.
_MOST_EVALUATIONS, _MOST_CURVATURE_RATIO = 48, 400
_FEW_EVALUATIONS, _MOST_RATIO_IF_FEW = 37, 2e3
_LEAST_FALL = 1e4 * EPSILON
# Of a column's mean to its scale. The scaler's mean is rounded differently from ours.
_MOST_OFFSET = 1e3
# Values that are nearer to each other than this share may swap in a refit.
_CLOSE = 1e-6


def applies(model: Any, data: SplitData, n_coefficients: int, n_fits: int) -> bool:
    """Tell whether the runs can be repeated, and save more than two real fits."""
    size = data.splits.train_sizes.mean() * n_coefficients
    saving = 0.6 * (1 - size / _LARGEST_PROBLEM)
    return (
        uses_lbfgs(model)
        and data.epsilon == EPSILON
        and saving * n_fits * data.n_calls > 2
    )


def fill_scores(
    models: Sequence[Any], data: SplitData, scores: Sequence[FloatArray]
) -> None:
    """Fill in each model's splits that have NaN, where possible. Penalties ascend."""
    splits, is_checked = data.splits, not data.is_first_call
    missing = np.isnan([values[splits.bounds[:-1], 0] for values in scores])
    # Runs repeated less runs given up. A model that falls behind is left to refitting.
    balance = np.zeros(len(models), dtype=int)
    for split in np.flatnonzero(missing.any(axis=0)).tolist():
        wanted = np.flatnonzero(missing[:, split] & (balance >= 0)).tolist()
        if not wanted:
            continue
        design = DesignMatrix.of(models[0], data, split)
        if np.abs(design.shift / design.scales).max() > _MOST_OFFSET:
            continue
        if np.count_nonzero(np.bincount(design.y)) < data.n_classes:
            continue
        tested = design.transform(data.X[splits.test(split)])
        sizes = np.abs(tested).sum(axis=1)
        for index in wanted:
            coefficients = _run(models[index], design)
            balance[index] += -1 if coefficients is None else 1
            if coefficients is None:
                continue
            if not is_checked:
                _check(models[index], design, coefficients)
                is_checked = True
            values = tested @ coefficients.T
            if _is_clear(values, _CLOSE * np.abs(coefficients).max() * sizes):
                scores[index][splits.span(split)] = values


def _run(model: Any, design: DesignMatrix) -> FloatArray | None:
    """Return where the model's solver stops, or None if rounding has a say."""
    path: list[tuple[FloatArray, float, FloatArray]] = []
    result = run_lbfgs(
        model, design, lambda *seen: path.append(seen), maxfun=_MOST_EVALUATIONS
    )
    points, losses, gradients = map(np.array, zip(*path, strict=True))
    if result.success and _is_stable(points, losses, gradients, model.tol):
        return result.x.reshape(design.shape)
    return None


def _is_stable(
    points: FloatArray, losses: FloatArray, gradients: FloatArray, tol: float
) -> bool:
    """Tell whether a run would take the same steps with other rounding errors."""
    sizes = np.abs(gradients).max(axis=1) / tol
    if len(points) < 2 or sizes[-1] > 1 or np.abs(sizes - 1).min() < 100 * _CLOSE:
        return False
    moves, changes = (np.diff(path, axis=0) for path in (points, gradients))
    curvatures = np.linalg.norm(changes, axis=1) / np.linalg.norm(moves, axis=1)
    is_short = len(points) <= _FEW_EVALUATIONS
    most_ratio = _MOST_RATIO_IF_FEW if is_short else _MOST_CURVATURE_RATIO
    return bool(
        np.abs(np.diff(losses)).min() > _LEAST_FALL
        and curvatures.max() < most_ratio * curvatures.min()
    )


def _check(model: Any, design: DesignMatrix, coefficients: FloatArray) -> None:
    """Labels alone would hardly show that scikit-learn runs its solver differently."""
    real = fit_coefficients(model, design)[0]
    if not np.abs(real - coefficients).max() <= TOLERANCE / 10 * np.abs(real).max():
        raise NotCovered(DISAGREED)


def _is_clear(scores: FloatArray, errors: FloatArray) -> bool:
    _, is_close = choose_labels(
        scores.squeeze(1) if scores.shape[1] == 1 else scores, errors
    )
    return not is_close.any()
