"""How a result shows the Bayes bound."""

from dataclasses import replace

from ..._inference import Estimate


def is_estimated(bound: Estimate | None) -> bool:
    """Tell whether a bound comes from data, so that a model may beat it."""
    return bound is not None and bound.method.startswith("estimated")


def complement(estimate: Estimate) -> Estimate:
    """Turn an error rate into an accuracy, or the reverse."""
    return replace(
        estimate, value=1 - estimate.value, low=1 - estimate.high, high=1 - estimate.low
    )


def limit_of(
    metric: str | None, bound: Estimate | None, bayes_metric: str | None
) -> Estimate | None:
    """Return a metric's best possible value, if the least ``bayes_metric`` tells it."""
    if bound is not None and (metric, bayes_metric) == ("accuracy", "error_rate"):
        return complement(bound)
    return bound if metric and metric == bayes_metric else None


def bound_note(bound: Estimate, spec: str) -> str:
    value = format(bound.value, spec)
    if is_estimated(bound):
        return f"Estimated Bayes error: {value}, at most {bound.high:{spec}}."
    if bound.method == "given":
        return f"Bayes error, as given: {value}."
    if bound.low == bound.high:
        return f"Exact Bayes error: {value}."
    margin = (bound.high - bound.low) / 2
    return f"Bayes error of the known problem: {value}, to within {margin:.0e}."
