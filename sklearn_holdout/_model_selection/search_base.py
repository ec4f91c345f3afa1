"""What the two searches do in ``fit``."""

import inspect
import warnings
from collections.abc import Collection, Iterable, Sequence
from copy import copy
from dataclasses import replace
from time import perf_counter
from typing import Any, Self

import numpy as np
from sklearn import get_config
from sklearn.utils.metadata_routing import MethodMapping

from .._data import brief, brief_list, check_count, check_flag
from .._engine import Candidate, has_callbacks
from .._meta_estimators.parts import alternatives_of
from .._meta_estimators.weights import is_routing
from .._metrics import LABELS, for_scikit_learn
from .._render import check_progress, progress_bar
from .._splitters import TimeSeriesSplit
from .._splitters.splits import is_fold_count
from .._splitters.traits import traits_of
from .arguments import Arguments, read_arguments
from .candidate_scores import CandidateScores, report_failures, score_keys
from .candidates import CandidateScorer, with_params
from .nested import arguments_for_scikit_learn
from .racing import Race, can_race
from .scorers import Scorers
from .search_results import choose_best, describe_engines, tabulate_results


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
    race: bool
    progress: bool | str
    engine: str

    def _candidate_params(self) -> Iterable[dict[str, Any]]:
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
        scores_train = check_flag(self.return_train_score, "return_train_score")
        check_flag(self.race, "race")
        check_progress(self.progress)
        if not isinstance(self.verbose, bool | np.bool_):
            check_count(self.verbose, "verbose", least=0)
        scorers = Scorers.of(self.estimator, self.scoring, self.error_score)
        if scorers.is_multimetric:
            self._check_refit(scorers.each)
        arguments = self._read_arguments(X, y, params, scorers)
        how = self.engine, self.n_jobs, self.pre_dispatch
        scorer = CandidateScorer(arguments, scorers, *how, scores_train=scores_train)
        if reason := self._reason_to_leave_to_parent(scorer):
            if self.race:
                warnings.warn(
                    f"race=True drops no candidate, as {reason}.", stacklevel=2
                )
            self._fit_by_parent(arguments)
            self.engine_ = f"refit: {reason}"
        else:
            self._fit_by_engine(scorer)
        is_multimetric = scorers.is_multimetric
        self.scorer_ = dict(scorers.each) if is_multimetric else scorers.together
        return self

    def get_metadata_routing(self) -> Any:
        """Return the parent's router, which also serves the default folds."""
        search = copy(self)
        search.scoring = for_scikit_learn(self.scoring)
        router = super(EngineSearch, search).get_metadata_routing()  # type: ignore[misc]
        if is_fold_count(self.cv):
            reads_all = TimeSeriesSplit(new_groups=True)
            mapping = MethodMapping().add(caller="fit", callee="split")
            router.add(splitter=reads_all, method_mapping=mapping)
        return router

    def _read_arguments(
        self, X: Any, y: Any, params: dict[str, Any], scorers: Scorers
    ) -> Arguments:
        groups, times = (
            None if is_routing() else params.pop(name, None)
            for name in ("groups", "times")
        )
        given = self.estimator, X, y, self.cv, groups, times, params, scorers.together
        arguments = read_arguments(
            type(self).__name__, *given, has_other_consumers=has_callbacks(self)
        )
        if is_routing() or (weights := params.get("sample_weight")) is None:
            return arguments
        if self.race and _takes_no_weights(self.scoring):
            message = "scoring does not support sample_weight, so it scores without."
            warnings.warn(message, stacklevel=3)
            return arguments
        return replace(arguments, score_params={"sample_weight": weights})

    def _reason_to_leave_to_parent(self, scorer: CandidateScorer) -> str | None:
        if scorer.cv.splits.has_one_row_tests and not all(
            each.is_row_mean and each.methods == LABELS
            for each in scorer.served(self.estimator).values()
        ):
            return None  # scikit-learn would get such a metric wrong.
        if not type(self).__module__.startswith(__package__):
            return "a subclass may search otherwise"
        if has_callbacks(self):
            return "callbacks wait for each fit"
        if get_config()["array_api_dispatch"]:
            return "array API dispatch needs scikit-learn's loop"
        if self.race:
            return None
        if self.verbose > 1:
            return "verbose above 1 reports each fit"
        is_weighted = scorer.arguments.score_params and not is_routing()
        if is_weighted and not scorer.scorers.take_weights(self.estimator):
            return "only scikit-learn can tell which scorers take weights"
        return None

    def _fit_by_parent(self, arguments: Arguments) -> None:
        before = dict(vars(self))
        candidates = [part.estimator for part in alternatives_of(self)]
        given = arguments_for_scikit_learn(arguments, self.estimator, candidates)
        self.estimator, self.cv = given["estimator"], given["cv"]
        self.scoring = for_scikit_learn(self.scoring)
        try:
            super().fit(given["X"], given["y"], **given["params"])  # type: ignore[misc]
        finally:
            vars(self).update({n: before[n] for n in ("estimator", "cv", "scoring")})
        if self._has_no_score(self.cv_results_):
            self.__dict__ = before
            raise _no_score_error("see the warning above")
        if self.race:
            n_candidates = len(self.cv_results_["params"])
            self.cv_results_["n_splits_run"] = np.full(n_candidates, self.n_splits_)

    def _fit_by_engine(self, scorer: CandidateScorer) -> None:
        _check_ranking_metrics(scorer)
        params, n_splits = list(self._candidate_params()), scorer.cv.splits.n_splits
        if not params:
            raise ValueError("No fits were performed, as there is no candidate.")
        if self.verbose:
            print(
                f"Fitting {n_splits} folds for each of {len(params)} candidates, "
                f"totalling {n_splits * len(params)} fits"
            )
        plans = scorer.plan_all([with_params(self.estimator, p) for p in params])
        with progress_bar(len(plans) * n_splits, self.progress) as advance:
            if self.race and can_race(scorer.cv.splits):
                scores = Race(scorer, plans, self.refit, advance).run()
            else:
                scores = scorer.run(plans, advance)
        report_failures(scores)
        keys = score_keys(scorer.scorers, scores)
        returned_dicts = any(each.returned_dicts for each in scores)
        if multimetric := scorer.scorers.is_multimetric or returned_dicts:
            self._check_refit(keys)
        results = tabulate_results(keys, params, scores, scorer)
        if self.race:
            results["n_splits_run"] = np.array([each.n_splits for each in scores])
        if self._has_no_score(results):
            raise _no_score_error(_first_cause(scores))
        fitted = choose_best(results, self.refit, multimetric)
        if self.refit:
            fitted |= _refit(plans[fitted["best_index_"]].candidate, scorer.arguments)
        for stale in [name for name in vars(self) if name.endswith("_")]:
            delattr(self, stale)
        vars(self).update(fitted)
        self.cv_results_, self.multimetric_ = results, multimetric
        self.n_splits_, self.engine_ = n_splits, describe_engines(scores)

    def _check_refit(self, keys: Collection[str]) -> None:
        refit = self.refit
        is_key = isinstance(refit, str) and refit in keys
        if not (is_key or refit is False or callable(refit)):
            raise ValueError(
                "For multi-metric scoring, the parameter refit must be set to a scorer "
                f"key ({brief_list(keys)}), a callable or False; got {brief(refit)}."
            )

    def _has_no_score(self, results: dict[str, Any]) -> bool:
        names = [name for name in results if name.startswith("mean_test_")]
        if (deciding := f"mean_test_{self.refit}") in names:
            names = [deciding]
        return all(np.isnan(results[name]).all() for name in names)


def _refit(best: Candidate, arguments: Arguments) -> dict[str, Any]:
    """Fit the best candidate on all rows, and return the attributes that follow."""
    start, estimator = perf_counter(), best.estimator
    targets = () if arguments.y is None else (arguments.y,)
    estimator.fit(arguments.X, *targets, **best.fit_params)
    fitted = {"best_estimator_": estimator, "refit_time_": perf_counter() - start}
    if hasattr(estimator, "feature_names_in_"):
        fitted["feature_names_in_"] = estimator.feature_names_in_
    return fitted


def _takes_no_weights(scoring: Any) -> bool:
    is_callable = callable(scoring)
    return is_callable and "sample_weight" not in inspect.signature(scoring).parameters


def _check_ranking_metrics(scorer: CandidateScorer) -> None:
    is_rebalanced = traits_of(scorer.arguments.splitter).is_rebalanced
    for each in scorer.prepared.values():
        if each.is_ranking and scorer.needs_pooling(each) and not is_rebalanced:
            raise ValueError(
                f"scoring={each.name!r} would be biased on these one-row test folds: "
                "each train set leans against its test row's class. Use "
                "cv=LeaveOneOut(rebalance=True), or larger folds."
            )


def _first_cause(scores: Sequence[CandidateScores]) -> str:
    for each in scores:
        for failure in (*each.fit_failures, *each.score_failures):
            return failure.message.splitlines()[0]
    return "the scorer returned NaN on some split"


def _no_score_error(cause: str) -> ValueError:
    return ValueError(
        f"Every candidate scored NaN, so none is best. The first cause: {cause}\n"
        "Choose a scoring and a cv that suit the data; error_score='raise' shows more."
    )
