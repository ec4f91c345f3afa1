"""Numbers and names as the reports spell them."""

import math
from collections.abc import Iterable, Sequence
from typing import Any

from ..._data import brief
from ..._inference import Estimate
from ..._render import shorten
from ..claim import Claim

_MOST_DECIMALS = 6
_MOST_NAMES = 3
_LIKE_SIZES = 10


def percent(share: float) -> str:
    return f"{100 * share:g}%"


def number_format(estimates: Iterable[Estimate]) -> str:
    """Return one format that shows these values, and their intervals' widths."""
    estimates = list(estimates)
    size = max(map(_size, estimates), default=0.0) or 1.0
    if not 1e-4 <= size < 1e7:
        return ".3g"
    widths = [each.high - each.low for each in estimates if each.high > each.low]
    decimals = 3 if 0.01 <= size < 10 else 2 - math.floor(math.log10(size))
    if widths and math.isfinite(widest := max(widths)):
        decimals = max(decimals, math.ceil(-math.log10(widest / 10)))
    return f"z.{min(max(decimals, 0), _MOST_DECIMALS)}f"


def number_formats(estimates: Sequence[Estimate]) -> list[str]:
    """Return a format for each, so that one huge loss rounds away no other."""
    reach = _LIKE_SIZES * min(filter(None, map(_size, estimates)), default=0.0)
    shared = number_format(each for each in estimates if _size(each) <= reach)
    return [
        shared if _size(each) <= reach else number_format([each]) for each in estimates
    ]


def _size(estimate: Estimate) -> float:
    numbers = (estimate.value, estimate.low, estimate.high)
    return max((abs(x) for x in numbers if math.isfinite(x)), default=0.0)


def value_and_interval(estimate: Estimate, spec: str) -> list[str]:
    value, _, interval = format(estimate, spec).partition(" ")
    return [value, interval or ("none" if math.isnan(estimate.low) else "exact")]


def short_name(name: Any) -> str:
    return shorten(str(name), 40)


def join_names(names: Sequence[Any], word: str) -> str:
    """Join a few names with commas and ``word``, and count the rest."""
    *early, last = map(short_name, names)
    if len(early) >= _MOST_NAMES:
        kept = _MOST_NAMES - 1
        early, last = early[:kept], f"{len(names) - kept} others"
    return f"{', '.join(early)} {word} {last}" if early else last


def claim_subject(claim: Claim) -> str:
    return f"{claim.model} {claim.new_data}".strip()


def claim_note(claim: Claim) -> str:
    if claim.refusal:
        return f"No interval is given: {claim.refusal}."
    return f"Each interval is for {claim_subject(claim)}."


def positive_class_note(pos_label: Any) -> list[str]:
    return [] if pos_label is None else [f"The positive class is {brief(pos_label)}."]


def first_lines(message: str, width: int = 200) -> str:
    """Return the start of an error's message, on one line, as a sentence."""
    text = " ".join(message.split())
    return f"{text[: width - 3]}..." if len(text) > width else f"{text.rstrip('.')}."
