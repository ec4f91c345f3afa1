import pytest

from sklearn_holdout._splitters import MissingClassWarning, default_splitter

from .helpers import listed


@pytest.mark.parametrize("groups", [None, range(7)])
def test_a_quiet_splitter_gives_the_same_folds_and_no_warning(groups):
    y, design = [0] * 6 + [1], {"stratify": True, "grouped": groups is not None}
    with pytest.warns(MissingClassWarning):
        loud = listed(default_splitter(3, **design).split(y, y, groups))
    assert listed(default_splitter(3, quiet=True, **design).split(y, y, groups)) == loud
