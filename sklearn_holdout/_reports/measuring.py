"""Held-out predictions become a model's report."""

import math
from typing import Any, NamedTuple

import numpy as np

from .._engine import HeldOutPredictions
from .._inference import Measurement
from .._metrics import LABELS
from .._metrics.criteria import Opaque
from .arguments import Options
from .fitting import Setting
from .responses import Responses, Unavailable
from .results.evaluation import Evaluation
from .results.record import Record


class Measured(NamedTuple):
    """A model's report, with what comparing it to another needs."""

    evaluation: Evaluation
    measurements: dict[str, Measurement]
    labels: np.ndarray
    notes: list[str]


def cannot_score(name: str, reason: ValueError) -> Unavailable:
    return Unavailable(f"scoring={name!r} cannot be computed: {reason}")


def measure_model(
    name: Any,
    held_out: HeldOutPredictions,
    notes: list[str],
    setting: Setting,
    options: Options,
) -> Measured:
    target, design = setting.target, setting.resampling.design
    criteria = setting.criteria
    responses = Responses(held_out, target)
    labels = responses.get(LABELS)
    measurements, left_out = {}, dict(criteria.left_out)
    for key, criterion in criteria.by_name.items():
        try:
            if isinstance(criterion, Opaque):
                output = responses.inspected(key)
            else:
                output = responses.get(criterion.methods)
            measurement = criterion.measure(output, target, design)
            if math.isnan(measurement.value):
                raise Unavailable(_why_undefined(criterion.methods, setting))
            if math.isinf(measurement.value):
                raise Unavailable("it is infinite on these rows")
            measurements[key] = measurement
        except ValueError as reason:
            # The first metric ranks the models and gives the verdict.
            if not criteria.are_defaults or not measurements:
                raise cannot_score(key, reason) from None
            left_out[key] = str(reason)
    evaluation = Evaluation(
        metrics={k: m.estimate(options.confidence) for k, m in measurements.items()},
        fold_scores={k: m.fold_scores for k, m in measurements.items()},
        left_out=left_out,
        classes=target.classes,
        pos_label=target.pos_label,
        engine=held_out.engine,
        _title=f"{name} on {setting.resampling.description}",
        _notes=tuple(notes),
        _greater_is_better={
            key: criteria.by_name[key].greater_is_better for key in measurements
        },
        _record=Record(
            design,
            target,
            setting.weights,
            labels,
            responses.scores(),
        ),
    )
    return Measured(evaluation, measurements, labels, notes)


def _why_undefined(methods: tuple[str, ...], setting: Setting) -> str:
    if not methods:
        return "the scorer gave NaN for a fold"
    if setting.target.kind != "regression" and methods != LABELS:
        return "no test set holds two classes"
    return "it is undefined on these rows"
