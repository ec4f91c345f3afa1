"""How good a model is, how sure you can be, and how far it is from the best."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from sklearn.model_selection import (
        BaseCrossValidator,
        BaseShuffleSplit,
        FixedThresholdClassifier,
        GroupShuffleSplit,
        LearningCurveDisplay,
        LeavePGroupsOut,
        LeavePOut,
        ParameterGrid,
        ParameterSampler,
        PredefinedSplit,
        RepeatedKFold,
        RepeatedStratifiedKFold,
        ShuffleSplit,
        StratifiedShuffleSplit,
        TunedThresholdClassifierCV,
        ValidationCurveDisplay,
        check_cv,
    )
    from sklearn.model_selection import HalvingGridSearchCV as HalvingGridSearchCV
    from sklearn.model_selection import HalvingRandomSearchCV as HalvingRandomSearchCV

    from . import problems
    from ._bayes import (
        BayesBenchmarkScorer,
        BayesClassifier,
        BayesProblem,
        estimate_bayes_error,
    )
    from ._inference import Estimate, required_test_size
    from ._meta_estimators import WithValidation
    from ._model_selection import (
        GridSearchCV,
        RandomizedSearchCV,
        cross_val_predict,
        cross_val_score,
        cross_validate,
        learning_curve,
        permutation_test_score,
        validation_curve,
    )
    from ._reports import (
        Comparison,
        Evaluation,
        LearningCurve,
        SplitSummary,
        compare_estimators,
        compare_predictions,
        describe_splits,
        evaluate,
        evaluate_learning_curve,
        evaluate_predictions,
        from_dict,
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
        if name in _EXPERIMENTAL:
            return getattr(import_module("sklearn.model_selection"), name)
        for layer in _LAYERS if name in __all__ else ():
            if name in (names := vars(import_module(layer, __name__))):
                return globals().setdefault(name, names[name])
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return [*__all__, "__version__"]


_LAYERS = (
    "._splitters",
    "._inference",
    "._meta_estimators",
    "._model_selection",
    "sklearn.model_selection",  # What the layers above do not improve.
    "._bayes",
    "._reports",
)
# These need scikit-learn's enable_halving_search_cv, so they would break "import *".
_EXPERIMENTAL = ("HalvingGridSearchCV", "HalvingRandomSearchCV")

__version__ = "0.2.0"

__all__ = [
    "BaseCrossValidator",
    "BaseShuffleSplit",
    "BayesBenchmarkScorer",
    "BayesClassifier",
    "BayesProblem",
    "Comparison",
    "Estimate",
    "Evaluation",
    "FixedThresholdClassifier",
    "GridSearchCV",
    "GroupHoldout",
    "GroupKFold",
    "GroupShuffleSplit",
    "Holdout",
    "KFold",
    "LearningCurve",
    "LearningCurveDisplay",
    "LeaveOneGroupOut",
    "LeaveOneOut",
    "LeavePGroupsOut",
    "LeavePOut",
    "ParameterGrid",
    "ParameterSampler",
    "PredefinedSplit",
    "RandomizedSearchCV",
    "RepeatedKFold",
    "RepeatedStratifiedKFold",
    "ShuffleSplit",
    "SplitSummary",
    "StratifiedGroupHoldout",
    "StratifiedGroupKFold",
    "StratifiedHoldout",
    "StratifiedKFold",
    "StratifiedShuffleSplit",
    "TimeSeriesSplit",
    "TunedThresholdClassifierCV",
    "ValidationCurveDisplay",
    "WithValidation",
    "check_cv",
    "compare_estimators",
    "compare_predictions",
    "cross_val_predict",
    "cross_val_score",
    "cross_validate",
    "describe_splits",
    "estimate_bayes_error",
    "evaluate",
    "evaluate_learning_curve",
    "evaluate_predictions",
    "from_dict",
    "learning_curve",
    "permutation_test_score",
    "problems",
    "required_test_size",
    "train_test_split",
    "train_val_test_split",
    "validation_curve",
]
