"""Finding times that no argument names: dates in an index, or passed as groups."""

import re
from contextlib import suppress
from datetime import date, datetime
from itertools import product
from typing import Any

import numpy as np

from .factorize import Labels
from .labels import find_distinct
from .messages import brief, brief_list
from .rows import library_of
from .times import Times, is_period, read_times

_NAME = "The index of X"
_ISO_DAY_OR_TIME = re.compile(r"\d{4}-\d\d-\d\d([T ]\d\d:[\d:.+Z -]+(UTC)?)?")
_ISO_MONTH = re.compile(r"\d{4}-(0[1-9]|1[0-2])")

# Other spellings are read once every run of separators has become one space.
_SEPARATORS = r"[-/., ]+"
_MAY_BE_A_DATE = re.compile(r"(\d{1,4}|[A-Za-z]{3,9}) \w{1,9}( .+)?|\d{8}|\d{4}Q[1-4]")
_DAY_AND_CLOCK = re.compile(r"(\w+ ){3,4}\d\d?:\d\d")
_DAYS = [
    "%Y%m%d",
    *(
        order.format(month=month, year=year)
        for order in ("{year} {month} %d", "%d {month} {year}", "{month} %d {year}")
        for month, year in product(("%m", "%b", "%B"), ("%Y", "%y"))
    ),
]
_CLOCKS = ("", " %H:%M", " %H:%M:%S", " %H:%M:%S %f", " %I:%M %p", " %I:%M:%S %p")
_MONTHS = ("%Y %m", "%m %Y", "%Y %b", "%b %Y", "%B %Y", "%b %y")
_FORMATS = [*map("".join, product(_DAYS, _CLOCKS)), *_MONTHS]
# Serial numbers can pass for dates in other years.
_YEARS = range(1700, 2200)
# Text of which this share reads as days is dates with some faults, and not names.
_MOSTLY = 0.9


def find_times(X: Any, groups: Any, times: Any, n_rows: int) -> Labels | None:
    """Return the ``codes`` and ``values`` of ``read_any_times``."""
    found = read_any_times(X, groups, times, n_rows)
    return None if found is None else Labels(*found[:2])


def read_any_times(X: Any, groups: Any, times: Any, n_rows: int) -> Times | None:
    """Take times from ``times``, else from ``groups``, else from a date index."""
    if times is not None:
        return read_times(times, "times", n_rows)
    if groups is not None and (dates := _dates_in_groups(groups, n_rows)) is not None:
        return dates
    return _times_in_index(X)


def _dates_in_groups(groups: Any, n_rows: int) -> Times | None:
    """Read groups as dates. One other value is a placeholder, as LightGBM passes."""
    try:
        found = read_times(groups, "groups", n_rows)
        if found.values.dtype.kind == "M":
            return found
        fault = f"groups holds {brief(found.values[0])}, no date."
    except ValueError as error:
        fault = str(error)
    if len(find_distinct(groups, "groups", n_rows).values) == 1:
        return None
    raise ValueError(
        f"{fault} A time splitter reads groups as dates. To test new groups at later "
        "times, set new_groups=True. Pass other times as times=, which scikit-learn's "
        "functions take in params= once metadata routing is on."
    )


def _times_in_index(X: Any) -> Times | None:
    """Encode the dates in the index, or in one of its levels; or its durations."""
    if not hasattr(X, "index") or library_of(X) != "pandas":
        return None
    levels = map(X.index.get_level_values, range(X.index.nlevels))
    dated = [(level.name, times) for level in levels if (times := _read_level(level))]
    if len(dated) > 1:
        raise ValueError(
            f"{_NAME} must have only one level of dates; got "
            f"{brief_list([name for name, _ in dated])}. Pass one as times=."
        )
    if dated:
        return dated[0][1]
    return read_times(X.index, _NAME) if X.index.dtype.kind == "m" else None


def _read_level(index: Any) -> Times | None:
    first = index[0] if len(index) else None
    if isinstance(first, str):
        # One value says little here: "2011-12" may be a season, or a serial number.
        are_months = all(_ISO_MONTH.fullmatch(str(value)) for value in index)
        if not (are_months or _ISO_DAY_OR_TIME.fullmatch(first)):
            return _read_other_spelling(index)
    elif not (
        index.dtype.kind == "M"
        or is_period(index)
        or isinstance(first, date)
        or hasattr(first, "to_timestamp")
    ):
        return None
    return read_times(index, _NAME)


def _read_other_spelling(index: Any) -> Times | None:
    """Read text in every format that fits it, and refuse formats that disagree.

    Where they agree only on the order of the rows, the times are ranks and not dates.
    """
    import pandas as pd

    first = re.sub(_SEPARATORS, " ", index[0].strip())
    if not _MAY_BE_A_DATE.fullmatch(first):
        return None
    is_quarter = re.fullmatch(r"\d{4} ?Q[1-4]", first)
    formats = ["%Y %m"] if is_quarter else [f for f in _FORMATS if _fits(first, f)]
    is_dated = bool(_DAY_AND_CLOCK.match(first))
    if not (formats or is_dated):
        return None
    text = index.astype(str).str.strip().str.replace(_SEPARATORS, " ", regex=True)
    if is_quarter:
        text = text.str.replace(
            r" ?Q(\d)", lambda q: f" {3 * int(q[1]) - 2}", regex=True
        )
    readings = []
    for spelling in formats:
        dates = pd.to_datetime(text, format=spelling, errors="coerce")
        is_read = dates.year.isin(_YEARS)
        if is_read.all():
            readings.append(read_times(dates, _NAME))
        is_dated |= "%d" in spelling and is_read.mean() >= _MOSTLY
    if readings and all(np.array_equal(r.codes, readings[0].codes) for r in readings):
        codes, values = readings[0][:2]
        is_certain = all(np.array_equal(r.values, values) for r in readings)
        return Times(codes, values if is_certain else np.arange(len(values)))
    if readings or is_dated:
        raise ValueError(
            f"{_NAME} holds dates spelt like {brief(index[0])}, which cannot all be "
            "read in one certain way. Convert it with pandas.to_datetime(format=...) "
            "or, to ignore it, pass X.reset_index(drop=True)."
        )
    return None


def _fits(text: str, spelling: str) -> bool:
    if text.count(" ") == spelling.count(" "):
        with suppress(ValueError):
            return datetime.strptime(text, spelling).year in _YEARS
    return False
