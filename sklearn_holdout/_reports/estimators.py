"""Users' estimators: their names, their kind, and whether they are fitted."""

from collections import Counter
from collections.abc import Iterable, Mapping
from typing import Any, Self

from sklearn import clone
from sklearn.base import BaseEstimator
from sklearn.exceptions import NotFittedError
from sklearn.utils import get_tags
from sklearn.utils.validation import check_is_fitted

from .._bayes.true_error import goes_with_either
from .._data import Ranks, brief, brief_list, encode_strata
from .._data.target import has_columns
from .._meta_estimators import last_step


class FixedRule(BaseEstimator):
    """A function from rows to predictions, as an estimator that learns nothing."""

    def __init__(self, rule: Any) -> None:
        self.rule = rule

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        return self

    def predict(self, X: Any) -> Any:
        return getattr(self.rule, "predict", self.rule)(X)


def name_estimators(estimators: Any) -> dict[Any, Any]:
    """Return estimators by name; those of a list are named as pipeline steps are."""
    is_one = hasattr(estimators, "fit") or isinstance(estimators, str)
    if is_one or not isinstance(estimators, Iterable):
        raise TypeError(
            "estimators must be a list, or map names to estimators; got "
            f"{brief(estimators)}. For one estimator, call evaluate."
        )
    entries = list(
        estimators.items() if isinstance(estimators, Mapping) else estimators
    )
    if not entries:
        raise ValueError("estimators must hold at least one estimator; got none.")
    pairs = [
        entry
        if isinstance(entry, tuple) and len(entry) == 2
        else (default_name(entry), entry)
        for entry in entries
    ]
    totals, seen = Counter(name for name, _ in pairs), Counter[Any]()
    named = {}
    for name, estimator in pairs:
        key = name
        while totals[name] > 1 and key in totals:
            seen[name] += 1
            key = f"{name}-{seen[name]}"
        named[key] = estimator
        check_predictor(estimator, f"estimators[{brief(name)}]")
    return named


def default_name(estimator: Any) -> str:
    last = last_step(estimator)
    return getattr(last, "__name__", type(last).__name__).lower()


def check_predictor(estimator: Any, argument: str) -> None:
    """Raise unless this is an estimator or a function."""
    is_usable = hasattr(estimator, "fit") or goes_with_either(estimator)
    if isinstance(estimator, type) or not is_usable:
        raise TypeError(
            f"{argument} must be a classifier, a regressor or a function from rows to "
            f"predictions; got {brief(estimator)}. Pass an instance, such as Ridge()."
        )


def are_classifiers(
    estimators: Mapping[Any, Any], y: Any, n_rows: int, hint: bool | None
) -> bool:
    """Tell the estimators' one kind; if none states it, by ``hint``, else by ``y``."""
    kinds = {
        get_tags(last).estimator_type: name
        for name, estimator in reversed(list(estimators.items()))
        if hasattr(last := last_step(estimator), "__sklearn_tags__")
    }
    if {"classifier", "regressor"} <= kinds.keys():
        raise ValueError(
            "estimators must be all classifiers or all regressors; got the classifier "
            f"{brief(kinds['classifier'])} and the regressor "
            f"{brief(kinds['regressor'])}. Compare each kind on its own."
        )
    if "classifier" in kinds or "regressor" in kinds:
        return "classifier" in kinds
    if others := [kind for kind in kinds if kind]:
        raise TypeError(
            f"{brief(kinds[others[0]])} must be a classifier or a regressor; got a "
            f"{others[0].replace('_', ' ')}. Use cross_validate for other estimators."
        )
    if hint is not None:
        return hint
    if y is None or has_columns(y):
        return False
    return not isinstance(encode_strata(y, "y", n_rows), Ranks)


def learns_nothing(estimator: Any) -> bool:
    """Tell whether an estimator is neither fitted nor unfitted."""
    last = last_step(estimator)
    return goes_with_either(last) or (
        hasattr(last, "__sklearn_tags__") and not get_tags(last).requires_fit
    )


def is_fitted(estimator: Any) -> bool:
    if not hasattr(last_step(estimator), "__sklearn_tags__"):
        return any(
            name.endswith("_") and not name.startswith("__")
            for name in getattr(last_step(estimator), "__dict__", ())
        )
    try:
        check_is_fitted(estimator)
    except NotFittedError:
        return False
    return True


def check_states(estimators: Mapping[Any, Any], cv: Any, *, prefit: bool) -> None:
    """Refuse to score a model on rows that it may have been fitted on."""
    learners = {name: e for name, e in estimators.items() if not learns_nothing(e)}
    fitted = [name for name, estimator in learners.items() if is_fitted(estimator)]
    if prefit:
        # Only scikit-learn's conventions can show that an object is not fitted.
        if unfitted := [
            name
            for name, estimator in learners.items()
            if name not in fitted and hasattr(estimator, "__sklearn_tags__")
        ]:
            raise NotFittedError(
                f'cv="prefit" needs fitted estimators; got {brief_list(unfitted)} '
                "unfitted. Fit on other rows first, or leave cv out to cross-validate."
            )
    elif frozen := [name for name in fitted if is_fitted(clone(learners[name]))]:
        raise ValueError(
            f"{brief_list(frozen)} cannot be refitted, so folds could score it on its "
            'own training rows. Pass cv="prefit", with rows that it has never seen.'
        )
    elif fitted and cv is None:
        raise ValueError(
            f'{brief_list(fitted)} is already fitted. Pass cv="prefit" to score it as '
            "it is, with X and y as an unseen test set. Or pass cv=5, a splitter or "
            "an unfitted clone to refit it on folds of X and y."
        )
