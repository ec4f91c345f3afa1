"""How good a model is, how sure you can be, and how far it is from the best."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from . import problems
    from ._bayes import (
        BayesBenchmarkScorer,
        BayesClassifier,
        BayesProblem,
        estimate_bayes_error,
    )
    from ._inference import Estimate, required_test_size
    from ._model_selection import (
        GridSearchCV,
        RandomizedSearchCV,
        cross_val_predict,
        cross_val_score,
        cross_validate,
    )
    from ._reports import (
        Comparison,
        Evaluation,
        SplitSummary,
        compare_estimators,
        describe_splits,
        evaluate,
    )
    from ._splitters import (
        GroupHoldout,
        GroupKFold,
        Holdout,
        KFold,
        LeaveOneGroupOut,
        LeaveOneOut,
        StratifiedGroupHoldout,
        StratifiedGroupKFold,
        StratifiedHoldout,
        StratifiedKFold,
        TimeSeriesSplit,
        train_test_split,
        train_val_test_split,
    )
else:

    def __getattr__(name: str) -> object:
        """Load the layers only as far as the one that has the name."""
        if name == "problems":
            return import_module(".problems", __name__)
        for layer in _LAYERS if name in __all__ else ():
            if name in (names := vars(import_module(layer, __name__))):
                return globals().setdefault(name, names[name])
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return [*__all__, "__version__"]


_LAYERS = ("._splitters", "._inference", "._model_selection", "._bayes", "._reports")

__version__ = "0.1.0"

__all__ = [
    "BayesBenchmarkScorer",
    "BayesClassifier",
    "BayesProblem",
    "Comparison",
    "Estimate",
    "Evaluation",
    "GridSearchCV",
    "GroupHoldout",
    "GroupKFold",
    "Holdout",
    "KFold",
    "LeaveOneGroupOut",
    "LeaveOneOut",
    "RandomizedSearchCV",
    "SplitSummary",
    "StratifiedGroupHoldout",
    "StratifiedGroupKFold",
    "StratifiedHoldout",
    "StratifiedKFold",
    "TimeSeriesSplit",
    "compare_estimators",
    "cross_val_predict",
    "cross_val_score",
    "cross_validate",
    "describe_splits",
    "estimate_bayes_error",
    "evaluate",
    "problems",
    "required_test_size",
    "train_test_split",
    "train_val_test_split",
]
