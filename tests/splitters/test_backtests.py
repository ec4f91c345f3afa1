"""Windows from a start, with a step, and as many as fit."""

from datetime import date

import numpy as np
import pandas as pd
import pytest

from sklearn_holdout import TimeSeriesSplit

from .helpers import listed

START, DAY = np.datetime64("2024-01-01"), np.timedelta64(1, "D")
DAYS = pd.date_range("2023-10-05", "2024-04-10")


def windows(times, n_splits=None, **options):
    """List the times that each split tests."""
    cv, times = TimeSeriesSplit(n_splits, **options), np.asarray(times)
    splits = list(cv.split(times, times=times))
    assert cv.get_n_splits(times=times) == len(splits)
    return [times[test].tolist() for _, test in splits]


@pytest.mark.parametrize(
    "start",
    ["2024-01-01", "2024-01", date(2024, 1, 1), START, DAYS[88], pd.Period("2024Q1")],
)
@pytest.mark.parametrize("size", ["test_size", "step"])
def test_months_from_the_first_are_calendar_months(start, size):
    cv = TimeSeriesSplit(None, start=start, **{size: "1M"})
    splits = cv.split(pd.Series(0, index=DAYS))
    for month, (train, test) in zip([1, 2, 3, 4], splits, strict=True):
        assert DAYS[test].equals(DAYS[DAYS.month == month])
        assert train.tolist() == list(range(test[0]))


def test_months_from_the_thirtieth_do_not_drift_and_leave_no_day_out():
    cv = TimeSeriesSplit(None, start="2024-01-30", test_size="1M")
    tests = [test for _, test in cv.split(DAYS, times=DAYS)]
    assert [DAYS[test[0]].day for test in tests] == [30, 29, 30]
    assert (np.diff(np.concatenate(tests)) == 1).all()


@pytest.mark.parametrize(
    ("size", "lengths"), [("1Q", [91, 10]), ("2W", [14, 14]), ("2880min", [2, 2])]
)
def test_durations_take_quarters_weeks_and_minutes(size, lengths):
    assert list(map(len, windows(DAYS, 2, start=START, test_size=size))) == lengths


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({"test_size": 3}, [[1, 2, 3], [4, 5, 6], [7, 8, 9]]),
        ({"test_size": 3, "gap": 1}, [[4, 5, 6], [7, 8, 9]]),
        ({"test_size": 2, "step": 4}, [[4, 5], [8, 9]]),
        ({"n_splits": 2, "test_size": 3, "step": 1}, [[6, 7, 8], [7, 8, 9]]),
        ({}, [[time] for time in range(1, 10)]),
        ({"start": 7}, [[7], [8], [9]]),
        ({"start": 4.5, "test_size": 2}, [[5, 6], [7, 8], [9]]),
        ({"start": 3, "test_size": 0.3}, [[3, 4, 5], [6, 7, 8], [9]]),
        ({"start": 3, "n_splits": 2}, [[3, 4, 5], [6, 7, 8, 9]]),
        ({"start": 3, "n_splits": 2, "test_size": 1, "step": 3}, [[3], [6]]),
    ],
)
def test_windows_of_numbered_times(options, expected):
    assert windows(np.arange(10)[::-1], **options) == expected


@pytest.mark.parametrize("seed", range(60))
def test_durations_match_counting_days(seed):
    rng = np.random.RandomState(seed)
    days = np.unique([0, *rng.randint(90, size=rng.randint(20)), 90])
    size, step, start = rng.randint(1, [12, 12, 90])
    options = {"test_size": f"{size}D", "step": f"{step}D"}
    if seed % 2:
        firsts, options["start"] = range(start, 91, step), START + start
    else:
        firsts = range(91 - size, 0, -step)[::-1]
    stretches = (
        tuple(days[(days >= first) & (days < first + size)]) for first in firsts
    )
    expected = [
        (START + np.array(w) * DAY).tolist() for w in dict.fromkeys(stretches) if w
    ]
    if expected:
        assert windows(START + days * DAY, **options) == expected


def test_a_count_of_times_can_follow_a_step_in_days():
    times = START + np.array([0, 1, 2, 30, 31, 32]) * DAY
    found = windows(times, start=times[1], test_size=2, step="7D")
    assert found == [times[1:3].tolist(), times[3:5].tolist()]
    found = windows(times, 1, test_size=2, step="7D")
    assert found == [times[4:].tolist()]


def test_a_long_hole_is_crossed_at_once():
    times = np.array(["1990", "2000", "2024"], dtype="M8[s]")
    assert (
        windows(times, start="1995-01-01", test_size="1s") == times[1:, None].tolist()
    )


@pytest.mark.parametrize(
    "start", ["2023-09-01", "2023-08-31T22:00Z", "2023-09-01T00:00+02:00"]
)
def test_months_follow_local_clocks_that_repeat_an_hour(start):
    hours = pd.date_range("2023-08-20", "2023-11-20", freq="h", tz="Europe/Paris")
    splits = TimeSeriesSplit(None, start=start, test_size="1M").split(
        hours, times=hours
    )
    for month, (_, test) in zip([9, 10, 11], splits, strict=True):
        assert test.tolist() == np.flatnonzero(hours.month == month).tolist()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (
            {"start": "2024-04-11"},
            "not after the last; .* run from 2023-10-05.* to 2024-04-10",
        ),
        ({"start": "2023-10-05"}, "after the first time"),
        ({"start": 2024}, "same kind as the times, which are dates"),
        ({"start": "2024-01-01T00:00Z"}, "both have a time zone"),
        ({"start": "January"}, "start must be dates, numbers or ISO"),
        ({"start": [START]}, "start must be one time"),
        ({"start": START, "test_size": "1M"}, "the 4 windows .* n_splits=None"),
        ({"start": START, "gap": "1Y"}, "nothing to train on. Use a later start"),
        ({"n_splits": None, "test_size": "1Y"}, "nothing to train on"),
        ({"step": 0}, "step must be"),
    ],
)
def test_impossible_backtests_say_what_would_work(options, message):
    with pytest.raises(ValueError, match=message):
        TimeSeriesSplit(**options).split(DAYS, times=DAYS)


@pytest.mark.parametrize("n_rows", [4, 7, 8, 23])
def test_rows_in_order_split_as_if_their_numbers_were_times(n_rows):
    cv, rows = TimeSeriesSplit(3), np.arange(n_rows)
    assert listed(cv.split(rows)) == listed(cv.split(rows, times=rows))


def test_counting_as_many_as_fit_needs_the_data():
    with pytest.raises(ValueError, match="Pass get_n_splits the arguments of split"):
        TimeSeriesSplit(None).get_n_splits()


def test_a_start_in_summer_time_keeps_its_clock_though_the_next_row_is_in_winter():
    times = [
        "2023-10-01 00:00",
        "2023-11-10 00:00",
        "2023-11-14 23:30",
        "2023-11-15 00:00",
    ]
    times = pd.to_datetime(times).tz_localize("Europe/Paris")
    cv = TimeSeriesSplit(1, start="2023-10-15T00:00+02:00", test_size="1M")
    assert listed(cv.split(times, times=times)) == [([0], [1, 2])]


def test_months_back_from_the_thirtieth_leave_no_day_out():
    days = DAYS[DAYS <= "2024-03-30"]
    tests = [
        test for _, test in TimeSeriesSplit(3, test_size="1M").split(days, times=days)
    ]
    assert [days[test[-1]].day for test in tests] == [30, 29, 30]
    assert (np.diff(np.concatenate(tests)) == 1).all()


def test_a_duration_can_follow_a_step_in_distinct_times():
    times = START + np.array([0, 2, 3, 4, 10, 11, 13]) * DAY
    found = windows(times, start=START + DAY, test_size="3D", step=3)
    assert found == [times[1:3].tolist(), times[4:6].tolist()]
