"""Whether a model's probabilities mean what they say."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from ..._inference import Estimate
from ..._metrics import measure_calibration
from ..._render import Page, Table
from .outputs import ModelOutputs
from .provenance import Provenance
from .result import MappingResult
from .wording import (
    claim_note,
    number_format,
    percent,
    positive_class_note,
    value_and_interval,
)

_IDEALS = {"slope": 1, "intercept": 0, "observed_over_expected": 1}


@dataclass(frozen=True, repr=False, eq=False)
class Calibration(MappingResult[Estimate]):
    """Maps each figure of calibration to its estimate."""

    _about: Provenance
    _pos_label: Any
    # The rows whose outcome was given a probability of exactly 0.
    _n_ruled_out: int

    @classmethod
    def of(
        cls, outputs: ModelOutputs, about: Provenance, confidence: float
    ) -> "Calibration":
        probabilities, target = (
            outputs.positive_probabilities("calibration"),
            outputs.target,
        )
        design, is_positive = outputs.design, outputs.truth == target.positive
        found = measure_calibration(probabilities, is_positive, design)
        estimates = {
            name: about.claimed(found[name].estimate(confidence)) for name in _IDEALS
        }
        is_ruled_out = probabilities == ~is_positive
        if design.weights is not None:
            is_ruled_out &= design.weights > 0
        n_ruled_out = len(np.unique(design.rows[is_ruled_out]))
        return cls(estimates, about, target.pos_label, n_ruled_out)

    def _page(self) -> Page:
        rows = [
            [name, *value_and_interval(each, number_format([each])), str(_IDEALS[name])]
            for name, each in self.items()
        ]
        notes = [
            *positive_class_note(self._pos_label),
            claim_note(self._about.claim),
            "A slope below 1 means that the probabilities are too extreme, and an "
            "intercept below 0 that they are too high.",
        ]
        if self._n_ruled_out:
            notes.append(
                f"In {self._n_ruled_out:,} of the rows, what happened had "
                "a probability of 0. The slope and the intercept read that as a small "
                "one, rounded."
            )
        level = percent(self["slope"].confidence)
        title = f"Calibration of {self._about.title}, {level} intervals"
        table = Table(["figure", "value", "interval", "ideal"], rows, "lrrr")
        return Page(title, [table], notes)

    def _records(self) -> list[dict[str, Any]]:
        return [
            {"figure": name, "value": each.value, "low": each.low, "high": each.high}
            | {"method": each.method}
            for name, each in self.items()
        ]
