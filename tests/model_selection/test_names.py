"""Changing the import works for every name and every call."""

import ast
import inspect
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from sklearn import model_selection

import sklearn_holdout

EXPERIMENTAL = {"HalvingGridSearchCV", "HalvingRandomSearchCV"}
NAMES = sorted(set(model_selection.__all__) - EXPERIMENTAL)
# scikit-learn 1.7 still has this parameter, but only to warn that it is going.
DEPRECATED = {"fit_params"}
# None stands for "if random_state is given", which is False by default.
OTHER_DEFAULTS = {"shuffle": None}


@pytest.mark.parametrize("name", NAMES)
def test_a_name_is_scikit_learns_object_or_takes_its_calls(name):
    assert name in sklearn_holdout.__all__
    ours, theirs = getattr(sklearn_holdout, name), getattr(model_selection, name)
    if not ours.__module__.startswith("sklearn_holdout"):
        assert ours is theirs
        return
    our_parameters = inspect.signature(ours).parameters
    for position, parameter in enumerate(inspect.signature(theirs).parameters.values()):
        if parameter.name in DEPRECATED:
            continue
        same = our_parameters[parameter.name]
        assert same.kind == parameter.kind
        if parameter.kind is not parameter.KEYWORD_ONLY:
            assert list(our_parameters)[position] == parameter.name
        if (same.name, same.default) not in [*OTHER_DEFAULTS.items()]:
            np.testing.assert_equal(same.default, parameter.default, parameter.name)


def test_type_checkers_see_each_name_where_it_comes_from():
    source = Path(sklearn_holdout.__file__).read_text(encoding="utf-8")
    is_ours = {
        alias.name: node.level > 0
        for node in ast.walk(ast.parse(source))
        if isinstance(node, ast.ImportFrom)
        for alias in node.names
    }
    assert is_ours.keys() >= {*sklearn_holdout.__all__, *EXPERIMENTAL}
    for name in NAMES:
        theirs = getattr(model_selection, name)
        assert is_ours[name] == (getattr(sklearn_holdout, name) is not theirs)


def test_halving_searches_import_once_they_are_enabled():
    code = """
import sklearn.model_selection
try:
    from sklearn_holdout import HalvingGridSearchCV
except ImportError as error:
    print(error)
from sklearn.experimental import enable_halving_search_cv
from sklearn_holdout import HalvingGridSearchCV, HalvingRandomSearchCV
assert HalvingGridSearchCV is sklearn.model_selection.HalvingGridSearchCV
assert HalvingRandomSearchCV is sklearn.model_selection.HalvingRandomSearchCV
"""
    printed = subprocess.check_output([sys.executable, "-c", code], text=True)
    assert "enable_halving_search_cv" in printed
