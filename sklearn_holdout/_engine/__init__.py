"""Estimators and splits become held-out predictions."""

from .cross_validation import Candidate, CrossValidation
from .held_out import Failure, HeldOutPredictions, SplitResult, pad_classes
from .inputs import take_inputs, take_params
from .responses import RESPONSE_METHODS, attempt, predict_prefit
from .run import Run, predict_held_out
from .steps import has_callbacks
