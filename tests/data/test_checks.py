"""Rows, scalars, seeds, weights, costs and the quoting of values."""

import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy import sparse
from sklearn.dummy import DummyClassifier

from sklearn_holdout import _data as inputs

CLASSES = np.array(["bad", "good"])


@pytest.mark.parametrize("data", [range(3), sparse.eye_array(3), pd.Series([1, 2, 3])])
def test_rows_are_counted(data):
    assert inputs.count_rows(data) == 3


@pytest.mark.parametrize("data", [None, 3, "abc", {"a": [1]}, DummyClassifier()])
def test_what_has_no_rows_is_refused(data):
    with pytest.raises(TypeError, match="X must hold one entry per row"):
        inputs.count_rows(data)


def test_rows_of_a_frame_subclass_are_taken_by_position():
    class Frame(pd.DataFrame):
        pass

    frame = Frame({"a": [7, 8, 9]}, index=[2, 1, 0])
    assert inputs.take_rows(frame, np.array([2, 0]))["a"].tolist() == [9, 7]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: inputs.check_count(True, "k"), "k must be a whole number"),
        (lambda: inputs.check_count(2.0, "k"), "k must be a whole number"),
        (lambda: inputs.check_share(95, "level", example=0.95), "such as 0.95"),
        (lambda: inputs.check_flag(1, "flag"), "True or False; got 1"),
        (lambda: inputs.check_choice("c", "mode", ["a", "b"]), "'a', 'b'; got 'c'"),
        (lambda: inputs.as_random_state(2**32), "random_state must be"),
        (lambda: inputs.check_weights([1, -1], 2), "got -1.0 in row 1"),
        (lambda: inputs.check_weights([1, np.nan], 2), "got nan in row 1"),
        (lambda: inputs.check_weights(np.ma.masked_equal([1, 2], 2), 2), "in row 1"),
        (lambda: inputs.check_weights(["a", "b"], 2), "a number for every row"),
        (lambda: inputs.check_weights([0, 0], 2), "0 in every row"),
        (lambda: inputs.cost_matrix([[0, 1]], CLASSES), "2 x 2 table"),
        (lambda: inputs.cost_matrix({("bad", "ugly"): 1}, CLASSES), "The labels are"),
    ],
)
def test_bad_arguments_are_named(call, message):
    with pytest.raises(ValueError, match=message):
        call()


def test_a_generator_is_advanced():
    generator = np.random.default_rng(0)
    assert len({inputs.as_random_state(generator).rand() for _ in range(2)}) == 2


def test_unlisted_errors_cost_one():
    assert inputs.cost_matrix({("bad", "good"): 5}, CLASSES).tolist() == [
        [0, 5],
        [1, 0],
    ]


def test_quoted_values_stay_short():
    assert len(inputs.brief("x" * 999)) == 60
    assert inputs.brief_list(np.arange(2002), 2) == "0, 1 and 2,000 more"


@pytest.mark.parametrize(
    ("classes", "rows", "columns"),
    [
        (["bad", "good"], ["good", "bad"], ["good", "bad"]),
        (["bad", "good"], ["bad", "good"], ["good", "bad"]),
        ([0, 1], [1, 0], ["1", "0"]),
        ([0, 1], [0, 1], [1, 0]),
    ],
)
def test_a_frame_of_costs_is_read_by_its_labels(classes, rows, columns):
    frame = pd.DataFrame([[1, 2], [3, 4]], index=rows, columns=columns)
    by_text = frame.rename(index=str, columns=str)
    expected = [[by_text.loc[str(a), str(b)] for b in classes] for a in classes]
    assert inputs.cost_matrix(frame, np.array(classes)).tolist() == expected


@pytest.mark.parametrize("library", [pd, pl])
def test_a_frame_of_costs_needs_no_labels_if_it_is_sorted(library):
    table = np.array([[0, 5], [1, 0]])
    for data in (table, {"bad": table[:, 0], "good": table[:, 1]}):
        assert (inputs.cost_matrix(library.DataFrame(data), CLASSES) == table).all()
    with pytest.raises(ValueError, match="both its rows and its columns"):
        inputs.cost_matrix(library.DataFrame({"good": [0, 5], "bad": [1, 0]}), CLASSES)
    with pytest.raises(ValueError, match="must carry the labels"):
        inputs.cost_matrix(library.DataFrame({"Good": [0, 5], "Bad": [1, 0]}), CLASSES)
