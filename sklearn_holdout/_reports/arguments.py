"""A report's arguments, checked before any fit."""

from collections.abc import Mapping
from dataclasses import dataclass, fields
from typing import Any

from sklearn.utils import indexable

from .._data import (
    Seed,
    as_random_state,
    brief,
    check_choice,
    check_flag,
    check_indices,
    check_share,
    check_weights,
    count_rows,
)
from .._data.limits import check_fittable
from .._data.target import read_target
from .._metrics import asks_for_labels, read_scoring
from .._render import check_progress
from .design import is_prefit
from .estimators import are_classifiers, check_states
from .fitting import Setting
from .resampling import resample

# The entries of params that go to the splitter, and not to fit.
_SPLIT_PARAMS = ("strata", "label_end")


@dataclass(frozen=True)
class Options:
    """The keywords that the reports share. Those with a default concern fitting."""

    scoring: Any
    groups: Any
    times: Any
    sample_weight: Any
    costs: Any
    pos_label: Any
    confidence: float
    cv: Any = None
    params: Mapping[str, Any] | None = None
    allow_frozen: bool = False
    return_estimator: bool = False
    engine: str = "auto"
    n_jobs: int | None = None
    random_state: Seed = 0
    progress: bool | str = "auto"

    @classmethod
    def from_call(cls, arguments: Mapping[str, Any]) -> "Options":
        """Pick the shared keywords out of a public function's ``locals()``."""
        names = arguments.keys() & {field.name for field in fields(cls)}
        return cls(**{name: arguments[name] for name in names})

    def __post_init__(self) -> None:
        check_share(self.confidence, "confidence", example=0.95)
        check_flag(self.allow_frozen, "allow_frozen")
        check_flag(self.return_estimator, "return_estimator")
        check_choice(self.engine, "engine", ("auto", "refit"))
        as_random_state(self.random_state)
        check_progress(self.progress)
        if not isinstance(self.params, Mapping | None):
            raise TypeError(f"params must be a dict or None; got {brief(self.params)}.")
        for name in ("groups", "times"):
            if name in (self.params or ()) and getattr(self, name) is None:
                raise ValueError(
                    f"params holds {name}, which the folds would then ignore. Pass "
                    f"{name}= instead: it also reaches nested searches."
                )


def prepare(
    estimators: Mapping[Any, Any],
    X: Any,
    y: Any,
    options: Options,
    known_classes: Any = None,
    *,
    for_differences: bool = False,
) -> Setting:
    """Check everything that can be checked before a fit, and draw the folds."""
    if not (n_rows := count_rows(X)):
        raise ValueError("X must have rows to evaluate on; got none.")
    fit_params = dict(options.params or {})
    split_params = {k: fit_params.pop(k) for k in _SPLIT_PARAMS if k in fit_params}
    per_row = {k: getattr(options, k) for k in ("groups", "times", "sample_weight")}
    check_indices({"X": X, "y": y, **per_row, **split_params}, check_all=True)
    (X,) = indexable(X)
    prefit = is_prefit(options.cv)
    classifier = are_classifiers(estimators, X, y, asks_for_labels(options.scoring))
    check_states(
        estimators, options.cv, prefit=prefit, allow_frozen=options.allow_frozen
    )
    if prefit and options.params:
        raise ValueError('params go to fit, which cv="prefit" never calls. Omit them.')
    fitted = estimators.values() if prefit else ()
    known = [getattr(estimator, "classes_", None) for estimator in fitted]
    target = read_target(
        y,
        n_rows,
        classifier=classifier,
        known_classes=[each for each in (*known, known_classes) if each is not None],
        pos_label=options.pos_label,
        costs=options.costs,
    )
    if not prefit:
        check_fittable(n_rows, target.n_classes)
    weights = check_weights(options.sample_weight, n_rows)
    resampling = resample(
        options.cv,
        X,
        target,
        groups=options.groups,
        times=options.times,
        weights=weights,
        split_params=split_params,
        random_state=options.random_state,
        for_differences=for_differences,
    )
    scoring = read_scoring(
        options.scoring, X, target, resampling.design, weighted=weights is not None
    )
    is_given = options.groups is not None or options.times is not None
    return Setting(
        X,
        target,
        resampling,
        scoring,
        weights,
        fit_params,
        prefit,
        is_given,
        options.return_estimator,
    )
