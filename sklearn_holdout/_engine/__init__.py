"""Estimators and splits become held-out predictions."""

from .folds import Folds, draw_folds, is_plain_leave_one_out
from .held_out import Failure, HeldOut, Outcome
from .job import Job, Model
from .refit import take_inputs, take_params
from .run import predict_held_out
from .steps import has_callbacks, is_pipeline

__all__ = [
    "Failure",
    "Folds",
    "HeldOut",
    "Job",
    "Model",
    "Outcome",
    "draw_folds",
    "has_callbacks",
    "is_pipeline",
    "is_plain_leave_one_out",
    "predict_held_out",
    "take_inputs",
    "take_params",
]
