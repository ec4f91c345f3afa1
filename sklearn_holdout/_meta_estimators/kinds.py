"""What each of scikit-learn's meta-estimators does with its rows, parts and ``cv``.

A meta-estimator is known by its class or a base class, never by its parameters. The
classes are listed by name, since importing them all would slow the package's import.
"""

from dataclasses import dataclass
from enum import Enum, auto
from functools import lru_cache
from typing import Any

import sklearn

SKLEARN_VERSION = tuple(map(int, sklearn.__version__.split(".")[:2]))
# Above this, histogram boosting reads early_stopping="auto" as True.
_ROWS_TO_STOP_EARLY = 10_000


class Folds(Enum):
    """What an estimator needs of the folds that its ``cv`` asks for."""

    NONE = auto()
    ANY = auto()
    # It predicts each row once, which forward folds cannot do.
    PARTITION = auto()
    # It draws them itself, and takes no splitter.
    FIXED = auto()
    # It draws them itself, from the groups and times that its ``fit`` is given.
    FROM_KEYWORDS = auto()


class PartRows(Enum):
    """Which rows a meta-estimator fits its parts on."""

    ALL = auto()
    # Subsets, to which it also cuts the keywords of ``fit``.
    SUBSETS = auto()
    # The same, but it takes keywords only while metadata routing is on.
    ROUTED_SUBSETS = auto()
    UNKNOWN = auto()


@dataclass(frozen=True)
class MetaKind:
    """How a class of meta-estimator is fitted.

    Attributes
    ----------
    models : tuple of str
        The parameters that hold estimators whose predictions it uses.
    transformers : tuple of str
        The parameters that hold preprocessing.
    part_rows : PartRows
        Which rows those estimators are fitted on.
    folds : Folds
        What it needs of its inner folds.
    scores : bool
        Whether it chooses something by its ``scoring``, which weights must reach.
    """

    models: tuple[str, ...] = ()
    transformers: tuple[str, ...] = ()
    part_rows: PartRows = PartRows.ALL
    folds: Folds = Folds.NONE
    scores: bool = False


_ESTIMATOR = ("estimator",)
PIPELINE = MetaKind(("steps",))
SEARCH = MetaKind(_ESTIMATOR, (), PartRows.SUBSETS, Folds.ANY, scores=True)
STACK = MetaKind(
    ("estimators", "final_estimator"), (), PartRows.ROUTED_SUBSETS, Folds.PARTITION
)
FROZEN = MetaKind()
OTHER = MetaKind(part_rows=PartRows.UNKNOWN)

_WRAPPER = MetaKind(_ESTIMATOR)
_TUNER = MetaKind(_ESTIMATOR, (), PartRows.ROUTED_SUBSETS, Folds.ANY, scores=True)
_TUNES_ITSELF = MetaKind(folds=Folds.ANY)
_KINDS = {
    "BaseSearchCV": SEARCH,
    "CalibratedClassifierCV": MetaKind(_ESTIMATOR, (), PartRows.SUBSETS, Folds.ANY),
    "ClassifierChain": MetaKind(
        _ESTIMATOR, (), PartRows.ROUTED_SUBSETS, Folds.PARTITION
    ),
    "ColumnTransformer": MetaKind((), ("transformers", "remainder")),
    "ElasticNetCV": _TUNES_ITSELF,
    "FeatureUnion": MetaKind((), ("transformer_list",)),
    "FixedThresholdClassifier": _WRAPPER,
    "FrozenEstimator": FROZEN,
    "GraphicalLassoCV": _TUNES_ITSELF,
    "InstanceHardnessThreshold": MetaKind(folds=Folds.FIXED),
    "LarsCV": _TUNES_ITSELF,
    "LassoCV": _TUNES_ITSELF,
    "LogisticRegressionCV": _TUNES_ITSELF,
    "MultiOutputClassifier": _WRAPPER,
    "MultiOutputRegressor": _WRAPPER,
    "MultiTaskElasticNetCV": _TUNES_ITSELF,
    "MultiTaskLassoCV": _TUNES_ITSELF,
    "OneVsOneClassifier": MetaKind(_ESTIMATOR, (), PartRows.ROUTED_SUBSETS),
    "OneVsRestClassifier": _WRAPPER,
    "OrthogonalMatchingPursuitCV": _TUNES_ITSELF,
    "OutputCodeClassifier": _WRAPPER,
    "Pipeline": PIPELINE,
    "RFE": _WRAPPER,
    "RFECV": _TUNER,
    "RegressorChain": MetaKind(_ESTIMATOR, (), PartRows.SUBSETS, Folds.PARTITION),
    "RidgeCV": _TUNES_ITSELF,
    "RidgeClassifierCV": _TUNES_ITSELF,
    "SelectFromModel": MetaKind((), _ESTIMATOR),
    "SequentialFeatureSelector": MetaKind(
        (), _ESTIMATOR, PartRows.ROUTED_SUBSETS, Folds.ANY
    ),
    "StackingClassifier": STACK,
    "StackingRegressor": STACK,
    "TargetEncoder": MetaKind(
        folds=Folds.PARTITION if SKLEARN_VERSION >= (1, 9) else Folds.FIXED
    ),
    "TransformedTargetRegressor": MetaKind(("regressor",)),
    "TunedThresholdClassifierCV": _TUNER,
    "VotingClassifier": MetaKind(("estimators",)),
    "VotingRegressor": MetaKind(("estimators",)),
    "WithValidation": MetaKind(folds=Folds.FROM_KEYWORDS),
}


def kind_of(estimator: Any) -> MetaKind:
    """Return how an estimator is fitted; ``OTHER`` unless its class is listed."""
    names = _class_names(estimator)
    return next((_KINDS[name] for name in names if name in _KINDS), OTHER)


def is_instance(estimator: Any, *names: str) -> bool:
    """Tell whether an estimator is of one of these classes, without importing them."""
    return any(name in names for name in _class_names(estimator))


def _class_names(estimator: Any) -> tuple[str, ...]:
    return _known_bases(type(estimator))  # type: ignore[arg-type]


@lru_cache(maxsize=256)
def _known_bases(cls: type) -> tuple[str, ...]:
    """Name a class and its bases, but only those of libraries known here."""
    return tuple(
        base.__name__
        for base in cls.__mro__
        if base.__module__.partition(".")[0]
        in ("sklearn", "imblearn", "sklearn_holdout")
    )


def folds_of(estimator: Any, n_rows: int = 0) -> Folds:
    """Return what an estimator needs of inner folds, in a fit on ``n_rows`` rows."""
    folds = kind_of(estimator).folds
    cv = getattr(estimator, "cv", None)
    if folds is Folds.NONE:
        return Folds.FIXED if stops_early(estimator, n_rows) else folds
    if isinstance(cv, str) or (cv is None and is_chain(estimator)):
        return Folds.NONE
    if is_instance(estimator, "CalibratedClassifierCV"):
        if estimator.ensemble is not True and kind_of(estimator.estimator) is FROZEN:
            return Folds.NONE
        return folds if estimator.ensemble else Folds.PARTITION
    if is_instance(estimator, "RidgeCV", "RidgeClassifierCV") and (
        estimator.store_cv_results or getattr(estimator, "alpha_per_target", False)
    ):
        return Folds.FIXED  # These options exist only for its own leave-one-out.
    return folds


def is_chain(estimator: Any) -> bool:
    """Tell a chain, which passes no keyword to the fits of its inner folds."""
    return is_instance(estimator, "ClassifierChain", "RegressorChain")


def stops_early(estimator: Any, n_rows: int) -> bool:
    """Tell whether a model is set to hold out random rows for early stopping."""
    if is_instance(
        estimator, "GradientBoostingClassifier", "GradientBoostingRegressor"
    ):
        return estimator.n_iter_no_change is not None
    if not type(estimator).__module__.startswith("sklearn."):
        return False
    setting = vars(estimator).get("early_stopping")
    is_on = n_rows > _ROWS_TO_STOP_EARLY if setting == "auto" else bool(setting)
    return is_on and estimator.validation_fraction is not None
