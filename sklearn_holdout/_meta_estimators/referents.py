"""The objects that a function or a service may use when it is called."""

import dis
import sys
import sysconfig
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from inspect import iscode, isfunction, ismethod, ismodule
from types import CodeType, SimpleNamespace
from typing import Any

_INSTALLED = tuple(map(sysconfig.get_path, ("stdlib", "purelib", "platlib")))
# Their functions are everyday parameters, and name no model of the user's.
_LIBRARIES = ("builtins", "numpy", "scipy", "sklearn")
# A longer list or dict holds data, not models.
_MOST_ENTRIES = 1_000
_MOST_OBJECTS = 20_000


def find_referents(function: Any) -> Iterator[Any]:
    """Yield what a callable holds or names, and so on, but not the parts of a model.

    Of installed packages, only the code of the callable's own is read.
    """
    home = _package_of(getattr(function, "__module__", None))
    home = "" if home in _LIBRARIES else home
    found, seen = [function], {id(function)}
    for holder in found:
        yield holder
        if not hasattr(type(holder), "fit") and len(found) < _MOST_OBJECTS:
            new = {id(v): v for v in _held_by(holder, home) if id(v) not in seen}
            seen.update(new)
            found += new.values()


def _held_by(value: Any, home: str) -> list[Any]:
    if isinstance(value, partial):
        return [value.func, *value.args, *value.keywords.values()]
    if ismethod(value):
        return [value.__self__, value.__func__]
    if isfunction(value):
        return _used_by(value, home)
    if isinstance(value, dict | list | tuple):
        entries = value.values() if isinstance(value, dict) else value
        return list(entries) if len(entries) <= _MOST_ENTRIES else []
    if isinstance(value, type):
        is_own = _is_own(value.__module__, home)
        return [*vars(value).values(), *value.__bases__] if is_own else []
    # A library's callable, such as a cache, may wrap the user's.
    is_wrapper = callable(value) or isinstance(value, SimpleNamespace)
    if is_wrapper or _is_own(type(value).__module__, home):
        return [type(value), *getattr(value, "__dict__", {}).values()]
    return []


def _used_by(function: Any, home: str) -> list[Any]:
    values = [*(function.__defaults__ or ()), *(function.__kwdefaults__ or {}).values()]
    for cell in function.__closure__ or ():
        with suppress(ValueError):  # The variable has no value yet.
            values.append(cell.cell_contents)
    if not _is_own(function.__globals__.get("__name__"), home):
        return values
    steps = list(_instructions(function.__code__))
    names = [step.argval for step in steps if step.opname == "LOAD_GLOBAL"]
    values += map(function.__globals__.get, names)
    attributes = [s.argval for s in steps if s.opname in ("LOAD_ATTR", "LOAD_METHOD")]
    modules = [v for v in values if ismodule(v) and _is_own(v.__name__, home)]
    return values + [vars(each).get(name) for each in modules for name in attributes]


def _instructions(code: CodeType) -> Iterator[dis.Instruction]:
    """Yield those of inner functions and comprehensions too."""
    yield from dis.get_instructions(code)
    for inner in filter(iscode, code.co_consts):
        yield from _instructions(inner)


def _is_own(module: Any, home: str) -> bool:
    """Tell the user's code from that of installed libraries."""
    package = _package_of(module)
    path = getattr(sys.modules.get(package), "__file__", None) or ""
    is_library = package in sys.stdlib_module_names or path.startswith(_INSTALLED)
    return package in (home, "__main__") or not is_library


def _package_of(module: Any) -> str:
    return str(module).partition(".")[0]
