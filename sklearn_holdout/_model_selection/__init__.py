"""Drop-in cross-validation functions and searches."""

from .curves import learning_curve, validation_curve
from .permutation import permutation_test_score
from .prediction import cross_val_predict
from .search import GridSearchCV, RandomizedSearchCV
from .validation import cross_val_score, cross_validate
