import numpy as np
import pandas as pd
import pytest

from sklearn_holdout import TimeSeriesSplit
from sklearn_holdout._data import find_times

NEWEST_FIRST = pd.date_range("2023-11-20", periods=60)[::-1]
QUARTERS = pd.date_range("2021-01-01", periods=14, freq="QS")[::-1]


def times_of(index):
    return find_times(pd.Series(0, index=index), None, None, len(index))


def test_a_newest_first_text_index_gives_forward_folds():
    X = pd.DataFrame({"x": 0}, index=NEWEST_FIRST.strftime("%Y/%m/%d"))
    for train, test in TimeSeriesSplit(3).split(X):
        assert NEWEST_FIRST[train].max() < NEWEST_FIRST[test].min()


@pytest.mark.parametrize(
    "spelling",
    [
        "%Y/%m/%d",
        "%Y.%m.%d %H:%M",
        "%Y%m%d",
        "%m/%d/%Y",
        "%m/%d/%y",
        "%d.%m.%Y %H:%M:%S",
        "%m/%d/%Y %I:%M %p",
        "%d-%b-%Y",
        "%B %d, %Y",
    ],
)
def test_days_are_read_in_any_certain_spelling(spelling):
    codes, values = times_of(NEWEST_FIRST.strftime(spelling))
    assert (values[codes] == NEWEST_FIRST).all()


@pytest.mark.parametrize(
    "index",
    [
        *map(QUARTERS.strftime, ["%Y/%m", "%m/%Y", "%b %Y", "%b-%y"]),
        QUARTERS.to_period("Q").astype(str),
        QUARTERS.to_period("Q").strftime("%Y-Q%q"),
        pd.MultiIndex.from_product([["Oslo"], QUARTERS.strftime("%Y/%m/%d")]),
    ],
)
def test_months_and_quarters_are_read(index):
    codes, values = times_of(index)
    assert (values[codes] == QUARTERS).all()


def test_readings_that_agree_only_on_the_order_give_ranks():
    codes, values = times_of(QUARTERS.strftime("%m/%d/%Y"))
    assert values[codes].tolist() == list(range(13, -1, -1))


@pytest.mark.parametrize(
    "index",
    [
        ["01/02/2024", "02/01/2024"],
        [*NEWEST_FIRST.strftime("%Y/%m/%d"), "Total"],
        ["2024/01/31 10:00 CET", "2024/01/30 10:00 CET"],
    ],
)
def test_uncertain_dates_are_refused_by_their_spelling(index):
    with pytest.raises(ValueError, match=f"spelt like '{index[0]}'.*to_datetime"):
        times_of(index)


@pytest.mark.parametrize(
    "index",
    [
        ["Mazda RX4", "Fiat 128"],
        ["May Lee", "June Park"],
        ["10010101", "10010102"],
        [f"2019-{serial}" for serial in range(1, 14)],
        np.arange(20190101, 20190200).astype(str),
    ],
)
def test_names_and_serial_numbers_are_no_dates(index):
    assert times_of(index) is None
