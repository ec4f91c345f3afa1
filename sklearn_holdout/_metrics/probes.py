"""Made-up outputs for a target, on which an unknown scorer shows what it is."""

from collections.abc import Iterator

import numpy as np

from .._data.target import Target
from .metric import LABELS
from .outputs import Outputs

_N_ROWS = 100


def typical_probes(
    target: Target, methods: tuple[str, ...], *, weighted: bool
) -> Iterator[Outputs]:
    """Yield the outputs of a good model, a poor one and a very bad one."""
    rng = np.random.RandomState(0)
    for noise in (0.3, 1.0, 10.0):
        truth = _draw_truth(target, rng)
        if target.kind != "regression":
            signal = _one_hot(truth, target)
            output = _respond(
                signal + noise * rng.normal(size=signal.shape), target, methods
            )
        elif noise > 1:
            output = truth + noise * truth.std() * rng.normal(size=truth.shape)
        else:
            output = truth * rng.lognormal(0, noise, truth.shape)
        yield _probe(truth, output, target, rng.rand(len(truth)) if weighted else None)


def extreme_probes(
    target: Target, methods: tuple[str, ...]
) -> Iterator[tuple[Outputs, list[Outputs]]]:
    """Yield, for several mixes of targets, perfect outputs and utterly wrong ones."""
    rng, size = np.random.RandomState(0), target.n_classes
    truths = [_draw_truth(target, rng), _draw_truth(target, rng)]
    if size:
        every = np.arange(size).repeat(4)
        lopsided = (np.append(every, np.full(2 * _N_ROWS, x)) for x in (0, size - 1))
        truths = [every, *lopsided]
    for truth in truths:
        if target.kind == "regression":
            yield _probe(truth, truth, target), []
            continue
        wrong = [(truth + 1) % size, size - 1 - truth] if size else [1 - truth]
        right, *others = (
            _probe(
                truth, _respond(30 * _one_hot(x, target) - 15, target, methods), target
            )
            for x in (truth, *wrong)
        )
        yield right, others


def _draw_truth(target: Target, rng: np.random.RandomState) -> np.ndarray:
    """Draw rows that hold every class or label, in unequal shares."""
    if size := target.n_classes:
        skewed = (size * rng.rand(_N_ROWS) ** 2).astype(np.intp)
        return np.append(np.arange(size).repeat(4), skewed)
    if target.kind == "regression":
        return target.truth[rng.randint(len(target.truth), size=_N_ROWS)]
    n_labels = target.truth.shape[1]
    truth = rng.rand(_N_ROWS, n_labels) < np.linspace(0.2, 0.6, n_labels)
    return _some_but_not_all(truth)


def _respond(
    scores: np.ndarray, target: Target, methods: tuple[str, ...]
) -> np.ndarray:
    """Turn a score for each class or label into labels or probabilities."""
    if target.classes is None:
        is_likely = _some_but_not_all(scores > 0.5)
        return is_likely if methods == LABELS else 1 / (1 + np.exp(0.5 - scores))
    if methods != LABELS:
        odds = np.exp(scores)
        return odds / odds.sum(axis=1, keepdims=True)
    labels = scores.argmax(axis=1)
    # scikit-learn warns of a class that is never predicted.
    if len(np.unique(labels)) < target.n_classes:
        labels[-target.n_classes :] = np.arange(target.n_classes)
    return labels


def _some_but_not_all(has_label: np.ndarray) -> np.ndarray:
    """Give a row with no label, or with every one, just the first."""
    is_uniform = (has_label == has_label[:, :1]).all(axis=1, keepdims=True)
    return np.where(is_uniform, np.arange(has_label.shape[1]) == 0, has_label) * 1


def _one_hot(truth: np.ndarray, target: Target) -> np.ndarray:
    return truth if truth.ndim > 1 else truth[:, None] == np.arange(target.n_classes)


def _probe(
    truth: np.ndarray,
    output: np.ndarray,
    target: Target,
    weights: np.ndarray | None = None,
) -> Outputs:
    segments = np.zeros(len(truth), dtype=np.intp)
    return Outputs(truth, output, segments, 1, weights, target.classes, 1, target.costs)
