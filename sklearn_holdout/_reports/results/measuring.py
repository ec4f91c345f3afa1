"""Held-out predictions become measurements, one for each scorer."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from ..._data import brief
from ..._inference import Estimate, Measurement, difference
from ..._metrics import LABELS, Scorer, Scoring, note_lone_classes
from .outputs import ModelOutputs, Unavailable


def cannot_score(name: str, reason: object) -> Unavailable:
    return Unavailable(f"scoring={name!r} cannot be computed: {reason}")


@dataclass(frozen=True)
class Measured:
    """A model's held-out predictions, with each metric measured on them.

    Attributes
    ----------
    outputs : ModelOutputs
        The predictions.
    scorers : mapping of str to Scorer
        What was measured, by the report's name for it.
    measurements : mapping of str to Measurement
        Of the scorers that gave a value.
    left_out : mapping of str to str
        Why each of the others gave none.
    """

    outputs: ModelOutputs
    scorers: Mapping[str, Scorer]
    measurements: Mapping[str, Measurement]
    left_out: Mapping[str, str]
    # Each baseline's value, once measured: a comparison asks for it for every pair.
    _baseline_values: dict[str, float] = field(default_factory=dict, init=False)

    @classmethod
    def of(cls, outputs: ModelOutputs, scorers: Mapping[str, Scorer]) -> "Measured":
        measurements, left_out = {}, {}
        for name, scorer in scorers.items():
            try:
                measurements[name] = _measure(name, scorer, outputs)
            except ValueError as reason:
                left_out[name] = str(reason)
        return cls(outputs, scorers, measurements, left_out)

    @classmethod
    def as_asked(cls, outputs: ModelOutputs, scoring: Scoring) -> "Measured":
        """Raise if a metric that the user named, or the first, has no value."""
        found = cls.of(outputs, scoring.by_name)
        for name, reason in found.left_out.items():
            if not scoring.are_defaults or name == next(iter(scoring.by_name)):
                raise cannot_score(name, reason)
        scorers = {name: scoring.by_name[name] for name in found.measurements}
        left_out = {**scoring.left_out, **found.left_out}
        return cls(outputs, scorers, found.measurements, left_out)

    def __getstate__(self) -> dict[str, Any]:
        # A report must pickle although a scorer of the user's may not.
        named = {key: each for key, each in self.scorers.items() if each.name}
        return vars(self) | {"scorers": named}

    def baseline(self, name: str) -> tuple[Measurement, str] | None:
        """Measure the best constant prediction, and say in a clause what it is."""
        outputs, scorer = self.outputs, self.scorers.get(name)
        if scorer is None or name not in self.measurements:
            return None
        output = scorer.baseline(outputs.target, outputs.design)
        if output is None:
            return None
        classes = outputs.target.classes
        if (output != output[0]).any():
            rule = "forecasts a constant for each window, from its past"
        elif scorer.methods != LABELS or output.ndim > 1:
            rule = "gives every row the same answer"
        elif classes is None:
            rule = f"always predicts {output[0]:.4g}"
        else:
            rule = f"always answers {brief(classes[output[0]])}"
        constant = scorer.measure(output, outputs.target, outputs.design)
        self._baseline_values[name] = constant.value
        return constant, rule

    def difference(self, name: str, other: Measurement, confidence: float) -> Estimate:
        """Return a metric minus another model's on the same predictions."""
        ours = self.measurements[name]
        # Near leave-one-out, a score below the baseline's is no evidence.
        if ours.uncertainty.design.can_test or not (
            name in self._baseline_values or self.baseline(name)
        ):
            return difference(ours, other, confidence)
        return difference(
            ours,
            other,
            confidence,
            baseline=self._baseline_values[name],
            greater_is_better=self.scorers[name].greater_is_better,
        )

    @cached_property
    def notes(self) -> list[str]:
        """Say what a reader must know of how the metrics came about."""
        design = self.outputs.design
        notes = note_lone_classes(self.scorers, self.outputs.target, design)
        if names := [
            k for k, s in self.scorers.items() if s.is_against_forecast(design)
        ]:
            notes.append(
                f"its {', '.join(names)} is measured against the best constant "
                "forecast from each window's past, so standing still scores 0; each "
                "fold's own score is against that fold's mean"
            )
        for name, each in () if design.has_one_row_tests else self.measurements.items():
            n_used = np.count_nonzero(~np.isnan(each.fold_scores))
            if 0 < n_used < design.n_splits and self.scorers[name].methods != LABELS:
                notes.append(
                    f"its {name} comes from {n_used:,} of {design.n_splits:,} folds, "
                    "as the others test only one class"
                )
        return notes


def _measure(name: str, scorer: Scorer, outputs: ModelOutputs) -> Measurement:
    if scorer.methods:
        output = outputs.response(scorer.methods)
    elif name in outputs.fold_scores:
        output = outputs.fold_scores[name]
    else:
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
