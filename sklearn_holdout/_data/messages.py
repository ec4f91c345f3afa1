"""Users' values, quoted so that a message stays short."""

from collections.abc import Collection
from itertools import islice
from typing import Any

import numpy as np

_MAX_CHARACTERS = 60


def brief(value: Any) -> str:
    """Return the value's ``repr`` on one short line."""
    if isinstance(value, np.number | np.bool_ | np.str_):
        value = value.item()
    text = " ".join(repr(value).split())
    return text if len(text) <= _MAX_CHARACTERS else text[: _MAX_CHARACTERS - 3] + "..."


def brief_list(values: Collection[Any], most: int = 5) -> str:
    """Name the first few values and count the rest."""
    named = ", ".join(brief(value) for value in islice(values, most))
    return named if len(values) <= most else f"{named} and {len(values) - most:,} more"


def counted(number: int, noun: str) -> str:
    """Spell a number with its noun, as in "1 row" and "2,000 rows"."""
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def as_sentence(clause: str) -> str:
    return f"{clause[0].upper()}{clause[1:]}."
