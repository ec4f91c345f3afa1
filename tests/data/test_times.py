from datetime import date, datetime, timedelta
from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd
import polars as pl
import pytest

from sklearn_holdout._data import encode_times

TEXT = ["2024-10-01", "2024-09-01", "2024-10-01"]
DATES = pd.to_datetime(TEXT)


@pytest.mark.parametrize(
    "times",
    [
        TEXT,
        np.array(TEXT),
        ["2024-10", "2024-09-01T00:00", "20241001"],
        [date(2024, 10, 1), datetime(2024, 9, 1), pd.Timestamp("2024-10-01")],
        DATES,
        DATES.to_period("M"),
        list(DATES.to_period("M")),
        pd.Series(DATES).astype("category"),
        pd.Series(DATES.tz_localize("America/Lima")),
        list(DATES.tz_localize("America/Lima")),
        pl.Series(TEXT),
        pl.Series(TEXT).str.to_date(),
        pl.Series(TEXT).str.to_datetime(time_zone="Asia/Tokyo"),
        pl.Series(TEXT).str.to_datetime(time_zone="Asia/Tokyo").to_frame(),
    ],
)
def test_every_kind_of_date_reads_alike(times):
    codes, values = encode_times(times, "times", 3)
    assert codes.tolist() == [1, 0, 1]
    assert (values == np.array(["2024-09-01", "2024-10-01"], dtype="M8[D]")).all()


@pytest.mark.parametrize(
    "times",
    [
        [10, 9.5],
        [datetime(2024, 10, 27, 2, 30, tzinfo=ZoneInfo("CET"), fold=n) for n in (1, 0)],
        [timedelta(2), timedelta(hours=30)],
        ["2024-01-01T09:00+00:00", "2024-01-01T10:00+02:00"],
        ["2024-01-01T00:00:00.000000002", "2024-01-01T00:00:00.000000001"],
        pd.to_datetime(["2024-10-27T01:15Z", "2024-10-27T00:30Z"]).tz_convert("CET"),
    ],
)
def test_times_are_ranked_by_the_instant(times):
    codes, values = encode_times(times, "times")
    assert codes.tolist() == [1, 0]
    assert values[0] < values[1]


@pytest.mark.parametrize(
    ("times", "message"),
    [
        (["2024-01-01", "Jan 2, 2024"], "got 'Jan 2, 2024'"),
        (["2024-13"], "got '2024-13'"),
        (["2024-01-01T09:00Z", "2024-01-01"], "all have a time zone"),
        ([date(2024, 1, 1), timedelta(1)], "all dates or all durations"),
        ([True, False], "dates or numbers"),
        (pd.to_datetime(["2024-01-01", None], utc=True), "the first in row 1"),
    ],
)
def test_unreadable_times_are_named(times, message):
    with pytest.raises(ValueError, match=message):
        encode_times(times, "times")
