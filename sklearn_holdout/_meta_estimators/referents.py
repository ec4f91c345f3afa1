"""The objects that a function or a service may use when it is called."""

import dis
import sys
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from inspect import iscode, isfunction, ismethod, ismodule
from types import CodeType
from typing import Any

# Their code names no model of the user's, and is too large to read through.
_LIBRARIES = sys.stdlib_module_names | {
    *("joblib", "lightgbm", "numpy", "pandas", "polars", "pyarrow", "scipy"),
    *("sklearn", "sklearn_holdout", "statsmodels", "torch", "xgboost"),
}
# A longer list or dict holds data, not models.
_MOST_ENTRIES = 1_000
_MOST_OBJECTS = 20_000


def find_referents(function: Any) -> Iterator[Any]:
    """Yield what a callable holds or names, and so on, but not the parts of a model."""
    found, seen = [function], {id(function)}
    for holder in found:
        yield holder
        if not hasattr(type(holder), "fit") and len(found) < _MOST_OBJECTS:
            new = {id(v): v for v in _held_by(holder) if id(v) not in seen}
            seen.update(new)
            found += new.values()


def _held_by(value: Any) -> list[Any]:
    if isinstance(value, partial):
        return [value.func, *value.args, *value.keywords.values()]
    if ismethod(value):
        return [value.__self__, value.__func__]
    if isfunction(value):
        return _used_by(value)
    if isinstance(value, dict | list | tuple):
        entries = value.values() if isinstance(value, dict) else value
        return list(entries) if len(entries) <= _MOST_ENTRIES else []
    if isinstance(value, type):
        is_own = not _is_library(value.__module__)
        return [*vars(value).values(), *value.__bases__] if is_own else []
    if ismodule(value) or (_is_library(type(value).__module__) and not _wraps(value)):
        return []
    return [type(value), *getattr(value, "__dict__", {}).values()]


def _wraps(value: Any) -> bool:
    """Tell a library's holder of the user's things, such as a cache or a namespace."""
    return callable(value) or type(value).__name__ == "SimpleNamespace"


def _used_by(function: Any) -> list[Any]:
    values = [*(function.__defaults__ or ()), *(function.__kwdefaults__ or {}).values()]
    for cell in function.__closure__ or ():
        with suppress(ValueError):  # The variable has no value yet.
            values.append(cell.cell_contents)
    if _is_library(function.__globals__.get("__name__")):
        return values
    steps = list(_instructions(function.__code__))
    names = {step.argval for step in steps if step.opname == "LOAD_GLOBAL"}
    values += [function.__globals__.get(name) for name in sorted(names)]
    attributes = [s.argval for s in steps if s.opname in ("LOAD_ATTR", "LOAD_METHOD")]
    modules = [v for v in values if ismodule(v) and not _is_library(v.__name__)]
    return values + [vars(each).get(name) for each in modules for name in attributes]


def _instructions(code: CodeType) -> Iterator[dis.Instruction]:
    """Yield those of inner functions and comprehensions too."""
    yield from dis.get_instructions(code)
    for inner in filter(iscode, code.co_consts):
        yield from _instructions(inner)


def _is_library(module: Any) -> bool:
    return str(module).partition(".")[0] in _LIBRARIES
