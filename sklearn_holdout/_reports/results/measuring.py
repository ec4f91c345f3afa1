"""Held-out predictions become measurements, one for each scorer."""

import math

from ..._inference import Measurement
from ..._metrics import LABELS
from ..._metrics.criteria import Criteria, Criterion
from .outputs import ModelOutputs, Unavailable


def cannot_score(name: str, reason: ValueError) -> Unavailable:
    return Unavailable(f"scoring={name!r} cannot be computed: {reason}")


def measure_all(
    outputs: ModelOutputs, scorers: Criteria
) -> tuple[dict[str, Measurement], dict[str, str]]:
    """Return the measurements, and why any default metric is left out."""
    measurements, left_out = {}, dict(scorers.left_out)
    for name, scorer in scorers.by_name.items():
        try:
            measurements[name] = _measure(name, scorer, outputs)
        except ValueError as reason:
            # The first metric ranks the models and gives the verdict.
            if not scorers.are_defaults or not measurements:
                raise cannot_score(name, reason) from None
            left_out[name] = str(reason)
    return measurements, left_out


def _measure(name: str, scorer: Criterion, outputs: ModelOutputs) -> Measurement:
    if scorer.methods:
        output = outputs.response(scorer.methods)
    elif (output := outputs.fold_scores.get(name)) is None:
        raise Unavailable(outputs.faults.get("inspect", "it needs the fitted models"))
    measurement = scorer.measure(output, outputs.target, outputs.design)
    if math.isinf(measurement.value):
        raise Unavailable("it is infinite on these rows")
    if not math.isnan(measurement.value):
        return measurement
    if not scorer.methods:
        raise Unavailable("the scorer gave NaN for a fold")
    if outputs.target.kind != "regression" and scorer.methods != LABELS:
        raise Unavailable("no test set holds two classes")
    raise Unavailable("it is undefined on these rows")
