"""Known distributions, their errors, the scorer, and the estimate from data."""

from .classifier import BayesClassifier
from .problem import BayesProblem
from .scorer import BayesBenchmarkScorer

__all__ = ["BayesBenchmarkScorer", "BayesClassifier", "BayesProblem"]
