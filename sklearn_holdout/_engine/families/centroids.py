"""Nearest centroids: rows leave the means of their classes."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from sklearn.neighbors import NearestCentroid

from ..._inputs import BoolArray, FloatArray
from ..family import Answer, Family, NotCovered, Task, one_of
from ._batches import Batch, Classes, Columns, TrainMoments, batches
from ._moments import EPSILON, LEAST_REMAINDER
from ._scores import (
    Scores,
    distance_errors,
    fixed_priors,
    is_sequence_or_none,
    train_priors,
)


def _solve(models: Sequence[Any], task: Task) -> list[Answer]:
    """Given equal priors, labels follow plain distances; all else standardised ones."""
    columns = Columns(task)
    classes = Classes.of(columns.centred, task)
    fixed, within = _fixed_priors(models[0].priors, task), classes.squares.sum(axis=0)
    if not within.any() or np.any(columns.varies & (within == 0)):
        raise NotCovered("a column is constant within the classes")
    is_plain = fixed is not None and _is_uniform(fixed[None], 0.5).item()
    real_methods = task.methods - {"predict"}
    if real_methods or not is_plain:
        columns.require_exact_constants()
    for_labels = Scores(task, task.methods - real_methods)
    for_values = Scores(task, real_methods)
    for batch in batches(task.folds, classes.means.size, len(within)):
        train = classes.train(batch)
        priors = train_priors(fixed, train.sizes)
        squares = train.squares.sum(axis=1)
        # A refit warns of a spread that vanishes.
        priors = np.where(
            (squares >= LEAST_REMAINDER * within).all(axis=1)[:, None], priors, np.nan
        )
        degrees = train.sizes.sum(axis=1, keepdims=True) - task.n_classes
        variances = np.where(columns.varies, squares / degrees, 1.0)
        if real_methods:
            _score(task, columns, batch, train, variances, priors, for_values)
        if "predict" in task.methods:
            is_uniform = _is_uniform(priors, 0.99)[:, None]
            is_unclear = is_uniform != _is_uniform(priors, 1.01)[:, None]
            variances = np.where(is_uniform, columns.squared_scales(batch), variances)
            priors = np.where(is_unclear, np.nan, np.where(is_uniform, 1.0, priors))
            _score(task, columns, batch, train, variances, priors, for_labels)
    answers = [scores.answer() for scores in (for_labels, for_values) if scores.methods]
    responses = {m: r for answer in answers for m, r in answer.responses.items()}
    undecided = np.any([answer.undecided for answer in answers], axis=0)
    return [Answer(responses, undecided)] * len(models)


def _fixed_priors(priors: Any, task: Task) -> FloatArray | None:
    if not isinstance(priors, str):
        return fixed_priors(priors, task)
    return np.full(task.n_classes, 1 / task.n_classes) if priors == "uniform" else None


def _is_uniform(priors: FloatArray, leniency: float) -> BoolArray:
    """Apply ``np.isclose``, as a refit does, with its bounds times ``leniency``."""
    share = 1 / priors.shape[1]
    return (np.abs(priors - share) <= leniency * (1e-8 + 1e-5 * share)).all(axis=1)


def _score(
    task: Task,
    columns: Columns,
    batch: Batch,
    train: TrainMoments,
    variances: FloatArray,
    priors: FloatArray,
    scores: Scores,
) -> None:
    X, precisions = columns.centred[batch.tested], 1 / variances
    shift = np.sqrt(precisions @ np.square(columns.noise))[:, None]
    loss = EPSILON * (columns.squares * precisions).max(axis=1)[:, None] / len(task.y)
    relative = 8 * loss + task.epsilon * np.sqrt(len(task.y))
    # A refit expands the square, which cancels for rows far from the origin.
    reach = np.einsum("sij,sj->si", np.square(X + columns.offset), precisions)
    for label in range(task.n_classes):
        offsets = np.square(X - train.means[:, label, None])
        squared = np.einsum("sij,sj->si", offsets, precisions)
        errors = distance_errors(squared, shift, relative, task) + 16 * EPSILON * reach
        values = 2 * np.log(priors[:, label, None]) - squared
        scores.put((label, batch.span), values, errors)


FAMILY = Family(
    "nearest centroid",
    {
        NearestCentroid: {
            "metric": one_of("euclidean"),
            "priors": lambda value: (
                value is not None
                and (
                    is_sequence_or_none(value) or one_of("empirical", "uniform")(value)
                )
            ),
            "shrink_threshold": one_of(None),
        }
    },
    _solve,
)
