"""Pipelines that people run, on real tables, against the same call in scikit-learn."""

from . import _column_steps, _sizes_and_kernels


def cases():
    yield from _column_steps.cases()
    yield from _sizes_and_kernels.cases()
