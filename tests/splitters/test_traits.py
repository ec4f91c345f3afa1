import pytest
from sklearn import model_selection

import sklearn_holdout as ours
from sklearn_holdout._splitters.traits import split_keywords, traits_of


class Foreign:
    def split(self, X, y=None, *, times=None, **others): ...


class Subclass(ours.LeaveOneOut):
    def split(self, X, y=None, groups=None, times=None): ...


@pytest.mark.parametrize(
    ("cv", "reads", "guarantees"),
    [
        (ours.KFold(), "", ""),
        (ours.StratifiedGroupHoldout(), "groups strata", "keeps_groups"),
        (ours.LeaveOneOut(), "", "is_plain_leave_one_out"),
        (ours.LeaveOneOut(rebalance=True), "", "is_rebalanced"),
        (ours.LeaveOneGroupOut(rebalance=True), "groups", "keeps_groups is_rebalanced"),
        (ours.TimeSeriesSplit(), "times label_end", "goes_forward"),
        (
            ours.TimeSeriesSplit(new_groups=True),
            "groups times label_end",
            "goes_forward keeps_groups",
        ),
        (model_selection.StratifiedKFold(), "", ""),
        (model_selection.LeaveOneOut(), "", "is_plain_leave_one_out"),
        (model_selection.StratifiedGroupKFold(), "groups", "keeps_groups"),
        (model_selection.TimeSeriesSplit(), "", "goes_forward"),
        (Foreign(), "groups times", ""),
        (Subclass(), "times", ""),
        ([([0], [1])], "", ""),
        ("prefit", "", ""),
        (None, "", ""),
    ],
)
def test_any_cv_has_traits(cv, reads, guarantees):
    traits = traits_of(cv)
    names = ["keeps_groups", "goes_forward", "is_rebalanced", "is_plain_leave_one_out"]
    assert traits.reads == set(reads.split())
    assert {name for name in names if getattr(traits, name)} == set(guarantees.split())


def test_a_splitter_is_handed_only_what_it_reads():
    assert split_keywords(ours.StratifiedKFold(), "g", "t", strata="s") == {
        "strata": "s"
    }
    assert split_keywords(ours.TimeSeriesSplit(), "g", "t") == {"times": "t"}
    assert split_keywords(ours.TimeSeriesSplit(), "g") == {"groups": "g"}
