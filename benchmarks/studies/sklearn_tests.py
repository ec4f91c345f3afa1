"""Run scikit-learn's own ``model_selection`` tests with our names swapped in.

Each failure must be a difference that the manual lists, or a test of scikit-learn's
private parts. Any other counts as a fault. A test that expects other words in an error
or a warning goes on, so that wording hides nothing; it counts as a difference.
"""

import contextlib
import io
import os
import re
from collections import Counter

import pytest
from sklearn import model_selection

import sklearn_holdout

# Why a test fails, and the tests, without their prefix, that fail for that reason.
DIFFERENCES = {
    "a search with no score raises": "unsupported_sample_weight_scorer",
    "classes smaller than n_splits are split": "kfold_valueerrors",
    "a wrong type is a TypeError": "train_test_split_errors",
    "scores agree up to rounding": "custom_run_search",
    "group splitters pick other rows": "stratified_group_kfold_approximate",
    "sparse matrices keep their format": "train_test_split_sparse",
    "splitters take times and strata, and request them by default": """
        no_group_splitters_warns_with_groups splitter_get_metadata_routing
        splitter_set_split_request stratified_splitter_without_y""",
    "splitters have more parameters": """
        cross_validator_with_default_params leave_one_p_group_out""",
    "a splitter that ignores groups and cuts one is refused": "nested_cv",
}
PRIVATE = {}


class Recorder:
    """A pytest plugin that gives each test a verdict."""

    def __init__(self):
        self.verdicts = {}
        self.is_reworded = False

    def lenient(self, expect, texts):
        """Make ``pytest.raises`` or ``warns`` note other words instead of failing."""

        @contextlib.contextmanager
        def noting(kind, match):
            with expect(kind) as caught:
                yield caught
            if not any(re.search(match, str(text)) for text in texts(caught)):
                self.is_reworded = True

        def either(*args, match=None, **kwargs):
            return noting(*args, match) if match else expect(*args, **kwargs)

        return either

    def pytest_runtest_logreport(self, report):
        if report.when == "call" or not report.passed:
            self.verdicts[report.nodeid] = self._verdict(report), report.longreprtext
            self.is_reworded = False

    def _verdict(self, report):
        if not report.failed:
            return "difference: wording" if self.is_reworded else report.outcome
        test = report.nodeid.split("::test_")[-1].split("[")[0]
        for kind, reasons in (("difference", DIFFERENCES), ("private", PRIVATE)):
            for reason, tests in reasons.items():
                if test in tests.split():
                    return f"{kind}: {reason}"
        return "fault"


def main():
    for name in set(dir(sklearn_holdout)) & set(model_selection.__all__):
        setattr(model_selection, name, getattr(sklearn_holdout, name))
    recorder = Recorder()
    pytest.raises = recorder.lenient(pytest.raises, lambda caught: [caught.value])
    pytest.warns = recorder.lenient(pytest.warns, lambda ws: [w.message for w in ws])
    options = ["-c", os.devnull, "-p", "no:cacheprovider", "--tb=short", "--pyargs"]
    with contextlib.redirect_stdout(io.StringIO()):
        pytest.main([*options, "sklearn.model_selection.tests"], plugins=[recorder])
    counts = Counter(fault=0, private=0)
    for test, (verdict, report) in recorder.verdicts.items():
        counts[verdict] += 1
        if verdict == "fault":
            print(test, report[-600:], sep="\n")
    for verdict, count in sorted(counts.items()):
        print(f"{count:>5}  {verdict}")
