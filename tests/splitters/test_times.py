"""Splits in time."""

import re
from datetime import timedelta

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sklearn_holdout import TimeSeriesSplit, train_test_split, train_val_test_split
from tests.datasets import load_table

from .helpers import counts, listed

START, DAY = np.datetime64("2024-01-01"), np.timedelta64(1, "D")
DAYS = pd.date_range("2024-01-01", periods=6)


def offsets(cv, days):
    """List each split's distinct train and test days."""
    days = np.asarray(days)
    splits = cv.split(days, times=START + days * DAY)
    return [tuple(np.unique(days[side]).tolist() for side in pair) for pair in splits]


def test_a_day_is_never_cut():
    assert offsets(TimeSeriesSplit(3), counts(3, 5, 2, 6, 4, 3)) == [
        ([0, 1, 2], [3]),
        ([0, 1, 2, 3], [4]),
        ([0, 1, 2, 3, 4], [5]),
    ]


def test_a_panel_ordered_by_city_never_trains_on_the_future_even_inside():
    sales = load_table("ggplot2/txhousing")
    dates = sales["date"].to_numpy()
    for train, test in TimeSeriesSplit().split(sales, times=sales["date"]):
        assert dates[train].max() < dates[test].min()
        for inner_train, inner_test in TimeSeriesSplit().split(train):
            assert dates[train][inner_train].max() <= dates[train][inner_test].min()


@pytest.mark.parametrize(
    "index",
    [
        pd.date_range("2024-01-01", periods=6),
        pd.date_range("2024-01-01", periods=6, tz="Asia/Tokyo"),
        pd.period_range("2024-01", periods=6, freq="M"),
        pd.Index(DAYS.date),
        DAYS.astype(str),
        pd.CategoricalIndex(DAYS),
        pd.MultiIndex.from_product([["Abilene"], DAYS]),
    ],
)
def test_a_descending_date_index_gives_the_times(index):
    frame = pd.DataFrame({"x": 0}, index=index[::-1])
    assert listed(TimeSeriesSplit(1).split(frame)) == [([5, 4, 3], [2, 1, 0])]


def test_times_come_before_groups_which_come_before_the_index():
    up = pd.date_range("2024-01-01", periods=2)
    frame, cv = pd.DataFrame({"x": 0}, index=up), TimeSeriesSplit(1)
    assert listed(cv.split(frame, groups=up[::-1])) == [([1], [0])]
    assert listed(cv.split(frame, groups=up[::-1], times=[1, 2])) == [([0], [1])]


@pytest.mark.parametrize(
    "groups", [[1, 2, 3], ["a", "b", "c"], ["1001", "1002", "1003"]]
)
def test_groups_that_are_not_dates_say_how_to_pass_times(groups):
    with pytest.raises(ValueError, match="Pass other times as times="):
        TimeSeriesSplit(2).split(groups, groups=groups)


@given(
    st.lists(st.integers(0, 80), min_size=1, max_size=60),
    st.integers(1, 4),
    st.integers(1, 9),
    st.integers(0, 5),
    st.integers(1, 30),
)
def test_durations_match_counting_days(days, k, test, gap, train):
    distinct = sorted(set(days))
    weeks = sorted({(distinct[-1] - day) // test for day in distinct})[:k]
    expected = []
    for week in weeks[::-1]:
        tested = [day for day in distinct if (distinct[-1] - day) // test == week]
        past = [day for day in distinct if day < tested[0] - gap]
        expected.append(([day for day in past if day > past[-1] - train], tested))
    cv = TimeSeriesSplit(
        k, test_size=f"{test}D", gap=f"{gap}D", max_train_size=f"{train}D"
    )
    if len(expected) == k and expected[0][0]:
        assert offsets(cv, days) == expected
    else:
        with pytest.raises(ValueError, match="nothing to train on"):
            offsets(cv, days)


@pytest.mark.parametrize(
    "week",
    ["7D", "1W", "168h", timedelta(7), np.timedelta64(1, "W"), pd.Timedelta("7D")],
)
def test_a_hole_yields_no_empty_fold(week):
    cv = TimeSeriesSplit(4, test_size=week)
    splits = offsets(cv, np.r_[:28, 42:56])
    assert [test for _, test in splits] == [
        list(range(d, d + 7)) for d in (14, 21, 42, 49)
    ]
    assert cv.get_n_splits() == 4


@pytest.mark.parametrize("freq", ["D", "MS", "ME"])
def test_months_follow_the_calendar(freq):
    dates = pd.date_range("2023-01-01", "2024-04-30", freq=freq)
    splits = TimeSeriesSplit(3, test_size="2M").split(dates, times=dates)
    for (_, test), months in zip(splits, [(11, 12), (1, 2), (3, 4)], strict=True):
        wanted = dates.month.isin(months) & (dates > "2023-10-31")
        assert test.tolist() == wanted.nonzero()[0].tolist()


def test_a_week_has_seven_days_when_the_clocks_change():
    dates = pd.date_range("2024-03-01", "2024-04-10", tz="Europe/Paris")
    splits = TimeSeriesSplit(4, test_size="7D").split(dates, times=dates)
    assert [len(test) for _, test in splits] == [7] * 4


def test_a_duration_beyond_nanosecond_range_does_not_overflow():
    dates = (START + np.arange(4) * DAY).astype("M8[ns]")
    cv = TimeSeriesSplit(1, max_train_size="9999999D")
    assert listed(cv.split(dates, times=dates)) == [([0, 1], [2, 3])]


@pytest.mark.parametrize(
    ("options", "times", "message"),
    [
        ({"gap": -2}, None, "gap must be .* at least 0; got -2"),
        ({"gap": timedelta(-1)}, None, "gap as a duration"),
        ({"test_size": "0D"}, None, "test_size as a duration"),
        ({"test_size": "3 weeks"}, None, "Write, say, '30D'"),
        ({"test_size": "1D"}, None, "A duration needs dates"),
        ({"test_size": "1D"}, range(8), "A duration needs dates"),
        ({"test_size": 2}, None, "Use n_splits=3 at most"),
        ({}, ["01/02/2024"] * 8, "got '01/02/2024'"),
    ],
)
def test_impossible_time_splits_are_refused(options, times, message):
    with pytest.raises(ValueError, match=message):
        TimeSeriesSplit(**options).split(range(8), times=times)


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({}, ([0, 1, 2, 3], [4, 5])),
        ({"test_size": 1}, ([0, 1, 2, 3, 4], [5])),
        ({"test_size": "3D", "shuffle": False}, ([0, 1, 2], [3, 4, 5])),
        ({"test_size": 0.01}, ([0, 1, 2, 3, 4], [5])),
        ({"test_size": 0.95}, ([0], [1, 2, 3, 4, 5])),
        ({"train_size": 0.4}, ([0, 1], [2, 3, 4, 5])),
        ({"train_size": "3D"}, ([0, 1, 2], [3, 4, 5])),
        ({"train_size": 2, "test_size": 1}, ([3, 4], [5])),
        ({"train_size": 0.8, "test_size": 0.2}, ([0, 1, 2, 3], [4, 5])),
    ],
)
def test_the_latest_rows_test(options, expected):
    days = np.random.RandomState(0).permutation(counts(3, 5, 2, 6, 4, 3))
    parts = train_test_split(days, times=START + days * DAY, **options)
    for part, wanted in zip(parts, expected, strict=True):
        assert part.tolist() == sorted(days[np.isin(days, wanted)])


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"train_size": 0.7},
        {"train_size": 0.7, "test_size": None},
        {"train_size": 70, "val_size": None},
    ],
)
def test_validation_lies_between_train_and_test(options):
    parts = train_val_test_split(np.r_[99:-1:-1], times=np.r_[99:-1:-1], **options)
    np.testing.assert_equal(parts, [np.r_[:70], np.r_[70:85], np.r_[85:100]])


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"stratify": [0, 1] * 2}, "cannot be combined"),
        ({"groups": [0, 1] * 2}, "cannot be combined"),
        ({"test_size": 2}, "2 distinct times are too few"),
        ({"train_size": 2}, "2 distinct times are too few"),
        ({"train_size": 2, "test_size": 1}, "2 distinct times are too few"),
    ],
)
def test_impossible_time_holdouts_are_refused(options, message):
    with pytest.raises(ValueError, match=message):
        train_test_split(range(4), times=[1, 1, 2, 2], **options)


def test_an_index_without_dates_leaves_the_rows_in_order():
    frame = pd.DataFrame({"x": 0}, index=["2024-01-02 b", "2024-01-01 a"])
    assert listed(TimeSeriesSplit(1).split(frame)) == [([0], [1])]


def test_an_index_with_two_levels_of_dates_is_refused():
    index = pd.MultiIndex.from_arrays([DAYS, DAYS[::-1]], names=["sent", "due"])
    with pytest.raises(ValueError, match="got 'sent', 'due'"):
        TimeSeriesSplit().split(pd.Series(0, index))


@settings(max_examples=300)
@given(
    st.lists(st.integers(0, 40), min_size=1, max_size=30),
    st.tuples(*[st.sampled_from([None, 0.1, 0.3, 0.6, 1, 3, "2D", "1M"])] * 3),
)
def test_any_sizes_give_parts_in_order_or_a_refusal(days, sizes):
    times = START + np.array(days) * DAY
    options = dict(zip(["train_size", "val_size", "test_size"], sizes, strict=True))
    refusal = None
    try:
        train, val, test = train_val_test_split(times, times=times, **options)
    except ValueError as error:
        refusal = str(error)
    if refusal:
        assert re.search("too few|need at least|Only one|Ask for|leaves no", refusal)
        return
    assert train.max() < val.min() <= val.max() < test.min()
    assert test.max() == times.max()
    assert None not in sizes or len(train) + len(val) + len(test) == len(days)


def test_shares_that_add_up_to_too_much_are_refused_with_times_too():
    with pytest.raises(ValueError, match="Ask for at most 9"):
        train_val_test_split(range(10), times=range(10), val_size=0.6, test_size=0.6)


@pytest.mark.parametrize(
    "spell",
    [
        lambda dates: dates.strftime("%Y-%m"),
        lambda dates: dates.strftime("%Y-%m-%d %H:%M:%S UTC"),
        lambda dates: dates.strftime("%Y-%m-%d %H:%M:%S %z"),
        lambda dates: dates - dates.min(),
    ],
)
def test_an_unsorted_index_of_months_text_or_durations_gives_the_times(spell):
    order = np.random.RandomState(0).randint(12, size=40)
    dates = pd.date_range("2023-06-01", periods=12, freq="MS", tz="UTC")[order]
    X = pd.DataFrame({"order": order}, index=spell(dates))
    splitter = TimeSeriesSplit(3)
    assert listed(splitter.split(X)) == listed(splitter.split(order, times=order))


def test_an_index_that_only_starts_like_months_is_not_read():
    X = pd.DataFrame({"x": range(3)}, index=["2011-12", "2012-13", "2010-11"])
    assert listed(TimeSeriesSplit(2).split(X)) == listed(
        TimeSeriesSplit(2).split(X.x.values)
    )


def test_an_arrow_array_keeps_its_days_as_clocks_change():
    days = pd.date_range("2024-03-15", periods=30, tz="Europe/Berlin")
    splits = TimeSeriesSplit(3, test_size="7D").split(days, times=pa.array(days))
    assert [len(test) for _, test in splits] == [7, 7, 7]
