"""Comparing models on a known distribution, without data."""

from collections.abc import Mapping
from dataclasses import replace
from itertools import combinations_with_replacement
from typing import Any

import numpy as np

from .._bayes import BayesProblem
from .._bayes.true_error import TrueErrors
from .._data import brief, brief_list
from .._engine import Failure
from .._inference import Estimate
from .._meta_estimators import is_fitted, learns_nothing
from .arguments import Options
from .claim import Claim
from .results.bayes_bound import complement
from .results.comparison import Comparison
from .results.evaluation import Evaluation, MetricEntry
from .results.provenance import Provenance, describe_run

_NEED_DATA = (
    "cv",
    "scoring",
    "groups",
    "times",
    "sample_weight",
    "params",
    "pos_label",
)


def compare_on_problem(
    estimators: Mapping[Any, Any], problem: BayesProblem, options: Options
) -> Comparison:
    """Rank fitted models by their true error, and unfitted ones by their limit."""
    for keyword in _NEED_DATA:
        value = getattr(options, keyword)
        if value is not None and not (isinstance(value, str) and value == "prefit"):
            raise ValueError(
                f"{keyword} needs data; got {brief(value)} without X and y. Leave it "
                "out, or pass X, y = problem.sample(...)."
            )
    asymptotic = _are_unfitted(estimators)
    names, confidence = list(estimators), options.confidence
    losses = TrueErrors(
        problem,
        list(estimators.values()),
        asymptotic=asymptotic,
        confidence=confidence,
        random_state=options.random_state,
    )
    failures = {
        names[index]: Failure.of(error).message
        for index, error in sorted(losses.failures.items())
    }
    ranked = {name: index for index, name in enumerate(names) if name not in failures}
    metric = "cost" if problem.has_costs else "error_rate"
    state = "given endless training data" if asymptotic else "as fitted"
    costs = problem.costs if problem.has_costs else None
    run = describe_run(
        estimators, options.random_state, "a known problem", None, costs, weighted=False
    )
    claim = Claim(f"the model {state}", "on the known problem")
    evaluations = {}
    for name, index in ranked.items():
        loss = losses.error(index)
        title = f"{name} on a known problem, {state}"
        engine = f"known problem: {loss.method}"
        about = Provenance(title, claim, (), engine, run)
        evaluations[name] = _evaluation(metric, loss, problem, about)
    differences = {}
    for (a, first), (b, second) in combinations_with_replacement(ranked.items(), 2):
        gap = losses.difference(first, second)
        differences[a, b, metric] = differences[b, a, "accuracy"] = gap
    kind = "Asymptotic" if asymptotic else "True"
    result = Comparison._rank(
        evaluations,
        failures,
        run,
        bayes_error=losses.bayes_error,
        excess={name: losses.excess(index) for name, index in ranked.items()},
        _bayes_metric=metric,
        _known_differences=differences,
    )
    title = f"{kind} {metric.replace('_', ' ')} on a known problem, {state}"
    return replace(result, _title=title)


def _are_unfitted(estimators: Mapping[Any, Any]) -> bool:
    learners = {name: e for name, e in estimators.items() if not learns_nothing(e)}
    fitted = [name for name, estimator in learners.items() if is_fitted(estimator)]
    unfitted = [name for name in learners if name not in fitted]
    if fitted and unfitted:
        raise ValueError(
            "Without data, estimators must be all fitted or all unfitted; got "
            f"{brief_list(fitted, 3)} fitted and {brief_list(unfitted, 3)} unfitted. "
            "Fit them all for their true errors, or clone them for their limits."
        )
    return bool(unfitted)


def _evaluation(
    metric: str, loss: Estimate, problem: BayesProblem, about: Provenance
) -> Evaluation:
    metrics, least = {metric: loss}, problem.baseline_error
    if not problem.has_costs:
        metrics["accuracy"] = complement(loss)
    return Evaluation(
        metrics=metrics,
        fold_scores=dict.fromkeys(metrics, np.empty(0)),
        left_out={},
        classes=problem.classes,
        pos_label=None,
        baseline=Estimate(least, least, least, loss.confidence, "exact"),
        _baseline_rule="gives every row the same answer",
        _lead=replace(
            loss, value=loss.value - least, low=loss.low - least, high=loss.high - least
        ),
        _about=about,
        _scoring={name: MetricEntry(name, name == "accuracy") for name in metrics},
    )
