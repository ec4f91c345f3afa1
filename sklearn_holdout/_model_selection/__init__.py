"""Drop-in cross-validation functions and searches."""

from .prediction import cross_val_predict
from .search import GridSearchCV, RandomizedSearchCV
from .validation import cross_val_score, cross_validate

__all__ = [
    "GridSearchCV",
    "RandomizedSearchCV",
    "cross_val_predict",
    "cross_val_score",
    "cross_validate",
]
