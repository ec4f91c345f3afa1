"""What ``scoring`` asks for, and which of it needs nothing but predictions."""

from collections.abc import Mapping
from dataclasses import dataclass
from numbers import Real
from typing import Any

from sklearn.base import is_classifier, is_regressor
from sklearn.metrics import check_scoring, get_scorer
from sklearn.utils.metadata_routing import process_routing

from .._data import brief
from .._meta_estimators import last_step
from .._meta_estimators.weights import is_routing
from .._metrics import RowScorer, Scorer, for_scikit_learn
from .arguments import check_estimator_argument

# The default scores that are known to be a named metric.
_SCORE_METHODS = {
    "ClassifierMixin.score": "accuracy",
    "KNeighborsClassifier.score": "accuracy",
    "RegressorMixin.score": "r2",
}


@dataclass(frozen=True)
class Scorers:
    """The scorers that scikit-learn makes of ``scoring``.

    Attributes
    ----------
    given, each : mapping
        By key, what the user gave and its scorer. A single scorer's key is "score".
    together : callable
        Scores them all in one call, asking once for each kind of response.
    error_score : float or "raise"
        What stands in for the score of a split that fails.
    """

    given: Mapping[str, Any]
    each: Mapping[str, Any]
    together: Any
    is_multimetric: bool
    error_score: Any

    @classmethod
    def of(cls, estimator: Any, scoring: Any, error_score: Any) -> "Scorers":
        check_estimator_argument(estimator)
        if not isinstance(error_score, Real) and error_score != "raise":
            raise ValueError(
                f'error_score must be "raise" or a number; got {brief(error_score)}.'
            )
        if not isinstance(scoring, list | tuple | set | dict):
            one = _make_scorer(estimator, scoring)
            return cls({"score": scoring}, {"score": one}, one, False, error_score)
        raises = error_score == "raise"
        together = check_scoring(estimator, for_scikit_learn(scoring), raise_exc=raises)
        given = scoring if isinstance(scoring, dict) else {s: s for s in scoring}
        each = {key: _make_scorer(estimator, value) for key, value in given.items()}
        return cls(given, each, together, True, error_score)

    @property
    def raises(self) -> bool:
        return self.error_score == "raise"

    @property
    def can_share_responses(self) -> bool:
        """Together, scorers get the first one's column, whichever class they want.

        Of the named ones, only average precision may want another than the last.
        """
        return self.is_multimetric and "average_precision" not in self.given.values()

    def route(self, params: Mapping[str, Any]) -> dict[str, Mapping[str, Any]]:
        """Return each scorer's share of the keywords that they get together."""
        if not (params and self.is_multimetric and is_routing()):
            return dict.fromkeys(self.each, params)
        routed = process_routing(self.together, "score", **params)
        return {key: routed[key]["score"] for key in self.each}

    def take_weights(self, estimator: Any) -> bool:
        """Tell whether every scorer is known to take ``sample_weight``."""
        return all(
            isinstance(given, RowScorer)
            or (given is None and _default_metric(last_step(estimator)))
            or (isinstance(given, str) and Scorer.of(given).surely_takes_weights)
            for given in self.given.values()
        )

    def prepare(self, X: Any, y: Any) -> dict[str, Scorer]:
        """Let each scorer that can check the data do so, outside ``error_score``."""
        return {key: Scorer.of(given, X, y) for key, given in self.given.items()}


def served_by_predictions(
    estimator: Any,
    scorers: Scorers,
    prepared: Mapping[str, Scorer],
    params: Mapping[str, Mapping[str, Any]],
) -> dict[str, Scorer]:
    """Return, by key, the scorers that need only the estimator's predictions."""
    last, served = last_step(estimator), {}
    if hasattr(last, "__sklearn_tags__") and (
        is_classifier(last) or is_regressor(last)
    ):
        for key, scorer in prepared.items():
            is_routed = params[key] and is_routing() and last is not estimator
            if scorers.given[key] is None and not is_routed:
                scorer = Scorer.of(_default_metric(last))
            if not scorer.needs_model and params[key].keys() <= {"sample_weight"}:
                served[key] = scorer
    return served


def _default_metric(estimator: Any) -> str | None:
    score = getattr(estimator, "score", None)
    if not getattr(score, "__module__", "").startswith("sklearn."):
        return None
    return _SCORE_METHODS.get(getattr(score, "__qualname__", ""))


def _make_scorer(estimator: Any, scoring: Any) -> Any:
    if isinstance(scoring, str):
        return get_scorer(for_scikit_learn(scoring))
    if scoring is not None and not callable(scoring):
        raise TypeError(
            f"scoring must be a name, a scorer, or several; got {brief(scoring)}. "
            "sklearn.metrics.get_scorer_names() lists the names."
        )
    return check_scoring(estimator, scoring)
