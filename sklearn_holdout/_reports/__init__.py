"""Evaluations, comparisons and audits of splits."""

from .compare import compare_estimators
from .evaluate import evaluate
from .from_dict import from_dict
from .from_predictions import compare_predictions, evaluate_predictions
from .learning_curve import evaluate_learning_curve
from .results.comparison import Comparison
from .results.evaluation import Evaluation
from .results.learning_curve import LearningCurve
from .splits.describe import describe_splits
from .splits.summary import SplitSummary
