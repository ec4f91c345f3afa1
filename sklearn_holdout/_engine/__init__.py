"""Estimators and splits become held-out predictions."""

from .._splitters.splits import Splits, draw_splits, is_plain_leave_one_out
from .held_out import Failure, HeldOutPredictions, SplitResult
from .job import Candidate, CrossValidation
from .refit import take_inputs, take_params
from .run import predict_held_out
from .steps import has_callbacks, is_pipeline

__all__ = [
    "Candidate",
    "CrossValidation",
    "Failure",
    "HeldOutPredictions",
    "SplitResult",
    "Splits",
    "draw_splits",
    "has_callbacks",
    "is_pipeline",
    "is_plain_leave_one_out",
    "predict_held_out",
    "take_inputs",
    "take_params",
]
