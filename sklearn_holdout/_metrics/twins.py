"""A scorer that equals a named metric gets that metric's interval."""

from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from .._data import FloatArray
from .._data.target import Target
from .._inference import Design, Measurement
from .catalogue import all_metrics
from .half_samples import ResampledMetric
from .metric import LABELS, SCORES, Metric
from .outputs import Outputs
from .scorer import Scorer
from .unknown_metric import UnknownMetric

# With more classes, a ranking metric is too slow to try just in case.
_MOST_CLASSES_RANKED = 100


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
class TwinScorer(Scorer):
    """Gives a named metric's interval, once the real outputs bear out the likeness."""

    own: UnknownMetric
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


def find_twins(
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
        and not (metric.needs_costs and target.costs is None)
        and not (metric.is_ranking and target.n_classes > _MOST_CLASSES_RANKED)
    ]
    if np.isfinite(values).sum() < 2:
        return []
    # Those that call scikit-learn are slow, and tried only if no other will do.
    for is_slow in (False, True):
        twins = [
            twin
            for metric in metrics
            if isinstance(metric, ResampledMetric) == is_slow
            for positive in ((1, 0) if target.kind == "binary" else (1,))
            for sign in {1, metric.sign}
            for twin in [_Twin(metric, positive, sign)]
            if all(map(_agree, values, map(twin.by_segment, probes)))
        ]
        if twins:
            break
    return twins
