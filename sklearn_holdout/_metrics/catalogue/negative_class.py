"""Specificity and the negative predictive value: the other class's two rates."""

from dataclasses import replace

from ..metric import BINARY
from ..outputs import Outputs
from .class_rates import ClassRate


class _OfNegativeClass(ClassRate):
    def adapt(self, outputs: Outputs) -> Outputs:
        return replace(outputs, positive=1 - outputs.positive)

    def accepts_labels(self, outputs: Outputs) -> bool:
        return True


METRICS = (
    _OfNegativeClass("specificity", "recall", "binary", targets=BINARY),
    _OfNegativeClass("npv", "precision", "binary", targets=BINARY),
)
