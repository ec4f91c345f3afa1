"""Known distributions, their errors, the scorer, and the estimate from data."""

from .classifier import BayesClassifier
from .from_data import estimate_bayes_error
from .problem import BayesProblem
from .scorer import BayesBenchmarkScorer
