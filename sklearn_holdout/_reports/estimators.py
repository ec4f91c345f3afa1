"""Users' estimators: their names, their kind, and whether they are fitted."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.exceptions import NotFittedError
from sklearn.utils import get_tags

from .._data import (
    Labels,
    as_column,
    brief,
    brief_list,
    count_rows,
    encode_strata,
    take_rows,
)
from .._data.target import has_columns
from .._meta_estimators import (
    frozen_parts,
    is_fitted,
    is_wholly_frozen,
    last_step,
    learns_nothing,
    select_fitted_columns,
)
from .claim import Claim

_MOST_ROWS_TRIED = 1000
_MOST_CLASSES_EXPECTED = 20


class FixedRule(BaseEstimator):
    """A function from rows to predictions, as an estimator that learns nothing."""

    def __init__(self, rule: Any) -> None:
        self.rule = rule

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        return self

    def predict(self, X: Any) -> Any:
        predict = getattr(self.rule, "predict", self.rule)
        return predict(select_fitted_columns(self.rule, X))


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
        else (name_of(entry).lower(), entry)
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


def name_of(estimator: Any) -> str:
    """Name a function, or the class of an estimator or of its last step."""
    last = last_step(estimator)
    return getattr(last, "__name__", type(last).__name__)


def check_predictor(estimator: Any, argument: str) -> None:
    """Raise unless this is an estimator or a function."""
    is_usable = any(hasattr(estimator, name) for name in ("fit", "predict", "__call__"))
    if isinstance(estimator, type) or not is_usable:
        raise TypeError(
            f"{argument} must be a classifier, a regressor or a function from rows to "
            f"predictions; got {brief(estimator)}. Pass an instance, such as Ridge()."
        )


def are_classifiers(
    estimators: Mapping[Any, Any], X: Any, y: Any, hint: bool | None
) -> bool:
    """Tell the estimators' one kind; if none states it, by ``hint`` or the values."""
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
    labels = encode_strata(y, "y", count_rows(X))
    if not isinstance(labels, Labels):
        return False
    # Fractions for two classes are probabilities, which are refused by name later.
    if labels.values.dtype.kind not in "iuf" or len(labels.values) <= 2:
        return True
    rules = [rule for rule in estimators.values() if not hasattr(rule, "fit")]
    return not any(_predicts_numbers(rule, X, labels.values) for rule in rules)


def _predicts_numbers(rule: Any, X: Any, labels: np.ndarray) -> bool:
    """Tell whether a function predicts amounts, where ``y`` alone could be classes."""
    n_rows = count_rows(X)
    rows = np.arange(0, n_rows, -(-n_rows // _MOST_ROWS_TRIED))
    try:
        predicted = FixedRule(rule).predict(take_rows(X, rows))
        strata = encode_strata(as_column(predicted, "predict"), "predict", len(rows))
    except Exception:  # The same call fails again when it is scored, and is reported.
        return False
    if not isinstance(strata, Labels):
        return True
    # Counts fall between the values of y. A label that a sample lacks is rarer.
    return (
        len(labels) > _MOST_CLASSES_EXPECTED
        and strata.values.dtype.kind in "iuf"
        and not np.isin(strata.values, labels).all()
    )


def check_states(
    estimators: Mapping[Any, Any], cv: Any, *, prefit: bool, allow_frozen: bool
) -> None:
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
        return
    for name, estimator in estimators.items():
        if not allow_frozen and (parts := frozen_parts(estimator)):
            raise ValueError(
                f"{brief(name)} holds a fitted {_name_parts(parts)} that cannot be "
                "refitted, so folds could score it on its own training rows. If these "
                'rows are new to it, pass allow_frozen=True, or cv="prefit" to fit '
                "nothing. Otherwise pass it unfitted."
            )
    refitted = [name for name in fitted if not frozen_parts(learners[name])]
    if refitted and cv is None:
        raise ValueError(
            f'{brief_list(refitted)} is already fitted. Pass cv="prefit" to score it '
            "as it is, with X and y as an unseen test set. Or pass cv=5, a splitter or "
            "an unfitted clone to refit it on folds of X and y."
        )


def claim_for(estimator: Any, claim: Claim) -> Claim:
    """Narrow the design's claim for a model that is not refitted, or only in part."""
    parts = frozen_parts(estimator)
    if is_wholly_frozen(estimator):
        model = "the frozen model as it is" if parts else Claim().model
        return replace(claim, model=model)
    if parts:
        kept = f"(with its frozen {_name_parts(parts)} as it is)"
        return replace(claim, model=f"{claim.model} {kept}")
    return claim


def _name_parts(parts: list[Any]) -> str:
    return " and ".join(dict.fromkeys(type(part).__name__ for part in parts))
