"""The package as a whole: its names, its imports and its tour."""

import contextlib
import inspect
import io
import re
import subprocess
import sys
import textwrap
from pathlib import Path

import pytest

import sklearn_holdout
from sklearn_holdout import __main__ as tour
from sklearn_holdout import problems

PUBLIC = [
    getattr(module, name)
    for module in (sklearn_holdout, problems)
    for name in module.__all__
    if name != "problems"
]
CALLED_BY_USERS = [
    item
    for item in PUBLIC
    if item.__module__.startswith("sklearn_holdout")
    and item.__name__
    not in ("Comparison", "Estimate", "Evaluation", "LearningCurve", "SplitSummary")
]


@pytest.mark.parametrize("item", CALLED_BY_USERS, ids=lambda item: item.__name__)
def test_the_docstring_lists_the_signatures_parameters(item):
    section = re.search(
        r"Parameters\n-+\n(.*?)(\n\n\w[\w ]*\n-+|$)", inspect.getdoc(item), re.S
    )
    headings = (
        re.findall(r"^([*\w][*\w, ]*?)(?: :.*)?$", section[1], re.M) if section else []
    )
    listed = {name.strip("* ") for heading in headings for name in heading.split(",")}
    assert listed == set(inspect.signature(item).parameters)


def test_importing_loads_nothing_that_is_optional_or_slow():
    code = (
        "import sys, sklearn.model_selection; before = set(sys.modules); "
        "from sklearn_holdout import *; print(*set(sys.modules) - before)"
    )
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert "sklearn_holdout" in loaded
    unwanted = {"matplotlib", "pandas", "polars", "dask", "sklearn.ensemble"}
    assert not unwanted & set(loaded)


def test_no_private_name_of_scikit_learn_is_imported():
    sources = Path(sklearn_holdout.__file__).parent.rglob("*.py")
    text = "\n".join(path.read_text(encoding="utf-8") for path in sources)
    imports = re.findall(r"(?:from|import) sklearn\b(?:[^\n(]*\([^)]*\)|.*)", text)
    assert set(re.findall(r"\b_\w+", " ".join(imports))) <= {"_safe_indexing"}


def test_the_tour_shows_its_three_parts_within_80_columns(capsys):
    tour.main()
    text = capsys.readouterr().out
    assert re.findall(r"^(\d)\. ", text, re.M) == ["1", "2", "3"]
    assert "Bayes error" in text
    assert "569 of 569 folds agree" in text
    assert max(map(len, text.splitlines())) <= 80


def test_the_readme_shows_what_its_example_prints():
    readme = (Path(__file__).parents[1] / "README.rst").read_text()
    example = textwrap.dedent(readme[readme.index("   >>>") : readme.index("\n\n``")])
    code = "\n".join(re.findall(r"^(?:>>>|\.\.\.) (.*)", example, re.MULTILINE))
    with contextlib.redirect_stdout(io.StringIO()) as printed:
        exec(code, {})
    assert printed.getvalue()
    assert example.endswith(printed.getvalue().rstrip())
