"""Scorers from ``make_scorer``, measured on predictions as named metrics are.

Their attributes are private. All that is known of one comes from calling it on a
stand-in for a model, with made-up outputs.
"""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from sklearn.metrics import get_scorer

from .._data import BoolArray, FloatArray, brief
from .._data.target import Target
from .._inference import Design, Measurement
from .._inference.scales import Bounded, Linear, Logarithmic, Scale
from .catalogue import all_metrics
from .half_samples import ResampledMetric
from .influence import SmoothMetric
from .metric import LABELS, SCORES, Metric, weighted_mean
from .outputs import Outputs
from .probes import extreme_probes, typical_probes
from .replay import Replay
from .scorer import Scorer

# With more classes, a ranking metric is too slow to try just in case.
_MOST_CLASSES_RANKED = 100

_Score = Callable[[Outputs], float]


def read_made_scorer(
    function: Any, target: Target, design: Design, *, weighted: bool
) -> Scorer | None:
    """Return a scorer of predictions, or None if ``function`` needs the model."""
    if type(function) is not type(get_scorer("accuracy")):
        return None
    methods = _methods_asked_by(function)
    if methods != LABELS and (target.kind == "regression" or {*methods} - {*SCORES}):
        return None
    score = partial(_call, function, methods)
    probes = list(typical_probes(target, methods, weighted=weighted))
    values = np.array([_try(score, probe) for probe in probes])
    twice = probes[0].take(np.arange(len(probes[0].truth)).repeat(2))
    is_size_free = bool(np.isclose(_try(score, twice), values[0], equal_nan=True))
    own = _UnknownMetric(
        "score",
        score,
        Linear(),
        is_size_free,
        targets=(),
        methods=methods,
        is_ranking=methods != LABELS,
        best_constant=partial(_search_constant, score, target.kind, methods),
    )
    if twins := _find_twins(target, methods, probes, values):
        return _TwinScorer(
            replace(twins[0].metric, methods=methods), function, own=own, twins=twins
        )
    if not is_size_free:
        # A total may add up weights, of which a design keeps only the ratios.
        return None if weighted or design.has_one_row_tests else Scorer(own, function)
    return Scorer(
        replace(own, scale=_guess_scale(score, target, methods, values)), function
    )


@dataclass(frozen=True)
class _UnknownMetric(ResampledMetric):
    """``is_size_free`` is false if it grows with the rows, as a total does."""

    is_size_free: bool

    @property
    def pools_segments(self) -> bool:
        return self.is_size_free and not self.is_ranking

    def half_sample(self, outputs: Outputs, is_kept: BoolArray) -> Outputs:
        if outputs.n_classes:
            # Keep a row of each class, true or predicted, or the scorer would warn.
            first = 0 if self.pools_segments else outputs.segments * outputs.n_classes
            for labels in (outputs.truth, outputs.output)[
                : 1 + (self.methods == LABELS)
            ]:
                cells, rows = np.unique(first + labels, return_index=True)
                is_kept[rows[~np.isin(cells, (first + labels)[is_kept])]] = True
        return outputs.take(
            np.flatnonzero(is_kept).repeat(1 if self.is_size_free else 2)
        )

    def effective_share(self, outputs: Outputs) -> float:
        # The score may rest on the rarest class alone.
        counts = np.bincount(outputs.truth) if outputs.n_classes else np.ones(1)
        return (
            super().effective_share(outputs)
            * counts[counts > 0].min()
            / counts[counts > 0].mean()
        )


class _Twin(NamedTuple):
    """A named metric that a scorer equals, given the positive class and a sign."""

    metric: Metric
    positive: int
    sign: int

    def by_segment(self, outputs: Outputs) -> FloatArray:
        outputs = self.metric.adapt(replace(outputs, positive=self.positive))
        try:
            return self.sign * self.metric.by_segment(outputs)
        except ValueError:
            return np.full(outputs.n_segments, np.nan)


@dataclass(frozen=True, kw_only=True)
class _TwinScorer(Scorer):
    """Gives a named metric's interval, once the real outputs bear out the likeness."""

    own: _UnknownMetric
    twins: list[_Twin]

    @property
    def greater_is_better(self) -> bool:
        return True

    def baseline(self, target: Target, design: Design) -> np.ndarray | None:
        metric, positive, _ = self.twins[0]
        return Scorer(metric).baseline(replace(target, positive=positive), design)

    def measure(self, output: Any, target: Target, design: Design) -> Measurement:
        def as_twin(twin: _Twin) -> Measurement:
            turned = replace(target, positive=twin.positive)
            return (
                Scorer(twin.metric).measure(output, turned, design).rescaled(twin.sign)
            )

        first = 0 if design.has_one_row_tests else design.bounds[design.splits]
        if (output == output[first]).all():
            return as_twin(self.twins[0])  # The scorer may warn of a constant.
        outputs = Scorer(self.own).outputs(output, target, design)
        parts = outputs if self.is_ranking else outputs.by_repeat(design)
        values = scores = self.own.by_segment(parts)
        if design.has_one_row_tests:
            scores = np.full(design.n_splits, np.nan)
        elif parts.n_segments < design.n_splits:
            scores = self.own.fold_scores(outputs)
        for twin in self.twins:
            is_defined = np.isfinite(expected := twin.by_segment(parts))
            if is_defined.any() and _agree(values[is_defined], expected[is_defined]):
                return replace(as_twin(twin), fold_scores=scores)
        sign = self.twins[0].sign
        found = Measurement.of_fold_scores(design, sign * scores)
        return replace(found, value=sign * values.mean()).rescaled(sign)


def _agree(values: Any, expected: Any) -> bool:
    return np.allclose(values, expected, rtol=1e-6, atol=0, equal_nan=True)


def _find_twins(
    target: Target, methods: tuple[str, ...], probes: list[Outputs], values: FloatArray
) -> list[_Twin]:
    """List the named metrics that give the scorer's values on all the probes."""
    metrics = [
        metric
        for metric in all_metrics()
        if metric.suits(target)
        and (metric.methods == LABELS) == (methods == LABELS)
        and (
            metric.is_ranking
            or "decision_function" not in methods
            or metric.methods == SCORES
        )
        and (metric.takes_weights or probes[0].weights is None)
        and (metric.name != "cost" or target.costs is not None)
        and not (metric.is_ranking and target.n_classes > _MOST_CLASSES_RANKED)
    ]
    if np.isfinite(values).sum() < 2:
        return []
    # Those that call scikit-learn are slow, and tried only if no other will do.
    for is_smooth in (True, False):
        twins = [
            twin
            for metric in metrics
            if isinstance(metric, SmoothMetric) == is_smooth
            for positive in ((1, 0) if target.kind == "binary" else (1,))
            for sign in {1, metric.sign}
            for twin in [_Twin(metric, positive, sign)]
            if all(map(_agree, values, map(twin.by_segment, probes)))
        ]
        if twins:
            break
    return twins


def _guess_scale(
    score: _Score, target: Target, methods: tuple[str, ...], typical: FloatArray
) -> Scale:
    """Infer the range from the scores of perfect outputs and of the worst."""
    perfect, others = [], list(typical)
    for right, wrong in extreme_probes(target, methods):
        perfect.append(_try(score, right))
        others += [_try(score, each) for each in wrong]
    best = np.round(perfect[0], 9)
    gaps = np.array(others)[np.isfinite(others)] - best
    if not (
        np.allclose(perfect, best)
        and len(gaps)
        and (gaps.min() >= 0 or gaps.max() <= 0)
    ):
        return Linear()
    worst = np.round(best + gaps[np.abs(gaps).argmax()], 9)
    if target.kind == "regression" or (methods != LABELS and abs(worst - best) > 2):
        return Logarithmic(perfect=best)
    return Bounded(min(best, worst), max(best, worst))


def _search_constant(
    score: _Score,
    kind: str,
    methods: tuple[str, ...],
    truth: np.ndarray,
    weights: FloatArray,
) -> np.ndarray:
    """Try the mean and many quantiles, or the sets of the most frequent labels."""
    mean, levels = weighted_mean(truth, weights), np.linspace(0, 1, 21)
    if methods != LABELS:
        return mean
    constants = [mean, *np.quantile(truth, levels, axis=0)]
    if kind == "multilabel":
        constants = [(mean >= x) * 1 for x in np.unique(np.quantile(mean, levels))]
    segments = np.zeros(len(truth), dtype=np.intp)
    rows = Outputs(truth, truth, segments, 1, weights if np.ptp(weights) else None)
    outputs = (
        replace(rows, output=np.repeat([x], len(truth), axis=0)) for x in constants
    )
    return constants[
        np.nan_to_num([_try(score, x) for x in outputs], nan=-np.inf).argmax()
    ]


def _methods_asked_by(function: Any) -> tuple[str, ...]:
    """Return the methods that a scorer looks for, the preferred first."""
    asked = []

    class Listener(Replay):
        def __getattr__(self, name: str) -> Any:
            if name.startswith(("predict", "decision")):
                asked.append(name)
            raise AttributeError(name)

    with suppress(AttributeError):
        function(Listener({}, np.arange(2)), None, None)
    return tuple(dict.fromkeys(asked))


def _call(function: Any, methods: tuple[str, ...], outputs: Outputs) -> float:
    """Score outputs through a stand-in. Whatever goes wrong is a ``ValueError``."""
    truth, output, classes, method = (
        outputs.truth,
        outputs.output,
        outputs.classes,
        methods[0],
    )
    if classes is not None:
        truth, output = classes[truth], classes[output] if methods == LABELS else output
    elif truth.ndim > 1 and truth.dtype.kind == "i":
        classes = np.tile([0, 1], (truth.shape[1], 1))
    if outputs.n_classes == 2 and methods != LABELS:
        if "predict_proba" not in methods and output.ndim == 2:
            output = output[:, 1] - output[:, 0]
        method = "decision_function" if output.ndim == 1 else "predict_proba"
    keywords = {} if outputs.weights is None else {"sample_weight": outputs.weights}
    try:
        score = function(
            Replay({method: output.copy()}, classes), None, truth.copy(), **keywords
        )
    except Exception as error:
        raise ValueError(f"{type(error).__name__}: {error}") from error
    if np.ndim(score) or np.asarray(score).dtype.kind not in "biuf":
        raise ValueError(f"it must return one number; got {brief(score)}")
    return float(score)


def _try(score: _Score, outputs: Outputs) -> float:
    with suppress(ValueError), np.errstate(all="ignore"):
        return score(outputs)
    return np.nan
