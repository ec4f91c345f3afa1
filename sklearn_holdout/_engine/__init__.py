"""Estimators and splits become held-out predictions."""

from .._splitters.splits import Splits, draw_splits
from .cross_validation import Candidate, CrossValidation
from .held_out import Failure, HeldOutPredictions, SplitResult, pad_classes
from .inputs import take_inputs, take_params
from .responses import attempt, predict_prefit
from .run import Run, predict_held_out
from .steps import has_callbacks, is_pipeline

__all__ = [
    "Candidate",
    "CrossValidation",
    "Failure",
    "HeldOutPredictions",
    "Run",
    "SplitResult",
    "Splits",
    "attempt",
    "draw_splits",
    "has_callbacks",
    "is_pipeline",
    "pad_classes",
    "predict_held_out",
    "predict_prefit",
    "take_inputs",
    "take_params",
]
