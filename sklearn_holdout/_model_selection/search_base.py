"""What the two searches do in ``fit``."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from numbers import Integral
from time import perf_counter
from typing import Any, Self

import numpy as np
from sklearn import clone, get_config
from sklearn.utils.metadata_routing import MethodMapping

from .._data import brief, brief_list, check_count, check_flag
from .._engine import CrossValidation, has_callbacks
from .._meta_estimators import Binding
from .._meta_estimators.parts import alternatives_of
from .._meta_estimators.weights import is_routing
from .._metrics import LABELS, Scorer, for_scikit_learn
from .._splitters import TimeSeriesSplit
from .._splitters.splits import is_fold_count
from .._splitters.traits import traits_of
from .candidates import CandidateScorer, Scores, raises_errors, score_keys
from .nested import arguments_for_scikit_learn, bind_candidates
from .request import (
    Request,
    check_estimator_argument,
    make_request,
    saves_work,
)
from .scorers import Scorers, plan_scoring
from .search_results import describe_engines, tabulate_results


class EngineSearch:
    """Runs on the engine the scikit-learn search that follows it as a base class."""

    estimator: Any
    scoring: Any
    cv: Any
    refit: Any
    n_jobs: int | None
    verbose: int
    pre_dispatch: int | str
    error_score: Any
    return_train_score: bool
    engine: str

    def _settings(self) -> Iterable[dict[str, Any]]:
        raise NotImplementedError

    def fit(self, X: Any, y: Any = None, **params: Any) -> Self:
        """Score every candidate, and refit the best on all rows.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)
            The data.
        y : array-like of shape (n_samples,) or (n_samples, n_outputs), default=None
            The target.
        **params : dict
            Keywords for the estimator's ``fit``. ``sample_weight`` reaches the scorers
            too. ``groups`` and ``times`` shape the folds, as in :func:`cross_validate`.

        Returns
        -------
        self
            The fitted search.
        """
        check_estimator_argument(self.estimator)
        check_flag(self.return_train_score, "return_train_score")
        if not isinstance(self.verbose, bool | np.bool_):
            check_count(self.verbose, "verbose", least=0)
        saves_work(self.engine)
        scorers = Scorers.of(
            self.estimator, self.scoring, raise_errors=raises_errors(self.error_score)
        )
        if scorers.is_multimetric:
            self._check_refit(scorers.each)
        request = self._request(X, y, params, scorers)
        prepared = scorers.prepare(request.X, request.y)
        reason = self._reason_to_leave_to_parent(scorers, request)
        if reason and not self._parent_would_misjudge(scorers, prepared, request):
            return self._fit_by_parent(request, scorers, reason)
        job = CrossValidation(
            request.X,
            request.y,
            request.splits,
            save_work=saves_work(self.engine),
            raise_errors=raises_errors(self.error_score),
            n_jobs=self.n_jobs,
            pre_dispatch=self.pre_dispatch,
        )
        _check_ranking_metrics(prepared, job, request.cv)
        self._fit_by_engine(
            CandidateScorer(
                job,
                request,
                scorers,
                prepared,
                self.error_score,
                self.return_train_score,
            )
        )
        return self

    def get_metadata_routing(self) -> Any:
        """Return the parent's router, which also serves the default folds."""
        router = super().get_metadata_routing()  # type: ignore[misc]
        if is_fold_count(self.cv):
            mapping = MethodMapping().add(caller="fit", callee="split")
            router.add(
                splitter=TimeSeriesSplit(new_groups=True), method_mapping=mapping
            )
        return router

    def _request(
        self, X: Any, y: Any, params: dict[str, Any], scorers: Scorers
    ) -> Request:
        params = dict(params)
        groups = None if is_routing() else params.pop("groups", None)
        times = None if is_routing() else params.pop("times", None)
        request = make_request(
            type(self).__name__,
            self.estimator,
            X,
            y,
            cv=self.cv,
            groups=groups,
            times=times,
            params=params,
            scorer=scorers.together,
            has_other_consumers=has_callbacks(self),
        )
        if is_routing() or params.get("sample_weight") is None:
            return request
        return replace(request, score_params={"sample_weight": params["sample_weight"]})

    def _reason_to_leave_to_parent(
        self, scorers: Scorers, request: Request
    ) -> str | None:
        if not type(self).__module__.startswith(__package__):
            return "a subclass may search otherwise"
        if has_callbacks(self):
            return "callbacks wait for each fit"
        if self.verbose > 1:
            return "verbose above 1 reports each fit"
        if get_config()["array_api_dispatch"]:
            return "no shortcut under array API dispatch"
        if (
            request.score_params
            and not is_routing()
            and not scorers.take_weights(self.estimator)
        ):
            return "only scikit-learn can tell which scorers take weights"
        return None

    def _parent_would_misjudge(
        self, scorers: Scorers, prepared: Mapping[str, Scorer], request: Request
    ) -> bool:
        """Tell whether scikit-learn would get a metric wrong on folds of one row."""
        params = scorers.deal(request.score_params)
        plan = plan_scoring(self.estimator, scorers, prepared, params)
        return request.splits.has_one_row_tests and not all(
            scorer.is_row_mean and scorer.methods == LABELS
            for scorer in plan.from_predictions.values()
        )

    def _fit_by_parent(self, request: Request, scorers: Scorers, reason: str) -> Self:
        before = dict(vars(self))
        candidates = [part.estimator for part in alternatives_of(self)]
        arguments = arguments_for_scikit_learn(request, self.estimator, candidates)
        self.estimator, self.cv = arguments["estimator"], arguments["cv"]
        self.scoring = for_scikit_learn(self.scoring)
        try:
            super().fit(request.X, request.y, **arguments["params"])  # type: ignore[misc]
        finally:
            self.estimator, self.cv = before["estimator"], before["cv"]
            self.scoring = before["scoring"]
        self.scorer_ = scorers.as_attribute
        if self._has_no_score(self.cv_results_):
            self.__dict__ = before
            raise _no_score_error("see the warning above")
        self.engine_ = f"refit: {reason}"
        return self

    def _fit_by_engine(self, scorer: CandidateScorer) -> None:
        settings, n_splits = list(self._settings()), scorer.job.folds.n_splits
        if not settings:
            raise ValueError(
                "No fits were performed: there is no candidate. Give some."
            )
        if self.verbose:
            print(
                f"Fitting {n_splits} folds for each of {len(settings)} candidates, "
                f"totalling {n_splits * len(settings)} fits"
            )
        candidates = [
            clone(self.estimator).set_params(**clone(s, safe=False)) for s in settings
        ]
        bindings = bind_candidates(scorer.request, candidates)
        scores = scorer.run(bindings, [scorer.plan(c) for c in candidates])
        keys = score_keys(scorer.scorers, scores)
        multimetric = scorer.scorers.is_multimetric or any(
            s.returned_dicts for s in scores
        )
        if multimetric:
            self._check_refit(keys)
        results = tabulate_results(scorer, keys, settings, scores)
        if self._has_no_score(results):
            raise _no_score_error(_first_cause(scores))
        fitted = self._choose_best(results, multimetric)
        if self.refit:
            fitted |= _refit(bindings[fitted["best_index_"]], scorer.request)
        for stale in [name for name in vars(self) if name.endswith("_")]:
            delattr(self, stale)
        vars(self).update(fitted)
        self.scorer_ = scorer.scorers.as_attribute
        self.cv_results_, self.multimetric_, self.n_splits_ = (
            results,
            multimetric,
            n_splits,
        )
        self.engine_ = describe_engines(scores)

    def _check_refit(self, keys: Sequence[str] | Mapping[str, Any]) -> None:
        refit = self.refit
        if not (
            refit is False
            or callable(refit)
            or (isinstance(refit, str) and refit in keys)
        ):
            raise ValueError(
                "For multi-metric scoring, the parameter refit must be set to a scorer "
                f"key ({brief_list(keys)}), a callable or False; got {brief(refit)}."
            )

    def _has_no_score(self, results: dict[str, Any]) -> bool:
        deciding = f"mean_test_{self.refit}"
        names = (
            [deciding]
            if deciding in results
            else [n for n in results if n.startswith("mean_test_")]
        )
        return all(np.isnan(results[name]).all() for name in names)

    def _choose_best(
        self, results: dict[str, Any], multimetric: bool
    ) -> dict[str, Any]:
        if multimetric and not self.refit:
            return {}
        best: dict[str, Any] = {}
        if callable(self.refit):
            index = self.refit(results)
            if not isinstance(index, Integral):
                raise TypeError(
                    f"best_index_ returned is not an integer: {brief(index)}."
                )
            if not 0 <= int(index) < len(results["params"]):
                raise IndexError(f"best_index_ index out of range: {index}.")
        else:
            key = self.refit if multimetric else "score"
            index = results[f"rank_test_{key}"].argmin()
            best["best_score_"] = results[f"mean_test_{key}"][index]
        return best | {"best_index_": index, "best_params_": results["params"][index]}


def _refit(binding: Binding, request: Request) -> dict[str, Any]:
    estimator, fit_params, _ = binding
    start = perf_counter()
    targets = () if request.y is None else (request.y,)
    estimator.fit(request.X, *targets, **fit_params)
    fitted = {"best_estimator_": estimator, "refit_time_": perf_counter() - start}
    if hasattr(estimator, "feature_names_in_"):
        fitted["feature_names_in_"] = estimator.feature_names_in_
    return fitted


def _check_ranking_metrics(
    prepared: Mapping[str, Scorer], job: CrossValidation, cv: Any
) -> None:
    if not job.folds.has_one_row_tests or traits_of(cv).is_rebalanced:
        return
    for scorer in prepared.values():
        if scorer.is_ranking:
            raise ValueError(
                f"scoring={scorer.name!r} would be biased on these one-row test folds: "
                "each train set leans against its test row's class. Use "
                "cv=LeaveOneOut(rebalance=True), or larger folds."
            )


def _first_cause(scores: Sequence[Scores]) -> str:
    for found in scores:
        for failure in (*found.fit_failures.values(), *found.score_failures):
            return failure.message.splitlines()[0]
    return "the scorer returned NaN on some split"


def _no_score_error(cause: str) -> ValueError:
    return ValueError(
        f"Every candidate scored NaN, so none is best. The first cause: {cause}\n"
        "Choose a scoring and a cv that suit the data; error_score='raise' shows more."
    )
