"""The objects that a function, a service or a user's class may use when called."""

import dis
import sys
import sysconfig
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache, partial
from inspect import (
    iscode,
    isfunction,
    ismemberdescriptor,
    ismethod,
    ismodule,
    isroutine,
)
from types import CodeType
from typing import Any

from .._engine import RESPONSE_METHODS

_INSTALLED = tuple(map(sysconfig.get_path, ("stdlib", "purelib", "platlib")))
# Their functions are everyday parameters, and name no model of the user's.
_LIBRARIES = ("builtins", "numpy", "scipy", "sklearn", "sklearn_holdout")
# A longer list or dict holds data, not models.
_MOST_ENTRIES = 1_000
_MOST_OBJECTS = 5_000


def find_referents(root: Any) -> list[Any]:
    """List what a callable holds or names, and so on, but not the parts of a model.

    Attributes and keys are followed if the code that was read so far names them. Of
    installed packages, only the code of the root's own is read.
    """
    home = _package_of(getattr(root, "__module__", None))
    home = "" if home in _LIBRARIES else home
    found, names, sizes = {id(root): root}, {"__call__", "__wrapped__"}, (0, 0)
    if not isroutine(root):
        names |= {"transform", *RESPONSE_METHODS}
    while sizes != (sizes := (len(found), len(names))) and len(found) < _MOST_OBJECTS:
        for holder in list(found.values()):
            found |= {id(each): each for each in _held_by(holder, names, home)}
    return list(found.values())


def is_users_class(kind: type) -> bool:
    """Tell whether a class was written outside the installed packages."""
    return _is_own(kind.__module__, "")


def _held_by(value: Any, names: set[str], home: str) -> list[Any]:
    """List what a value refers to directly, and add the names in its code."""
    if hasattr(type(value), "fit"):
        parts = getattr(value, "__dict__", {}).values()
        return [each for each in parts if isfunction(each) or ismethod(each)]
    if isinstance(value, partial):
        return [value.func, *value.args, *value.keywords.values()]
    if ismethod(value):
        return [value.__self__, value.__func__]
    if isinstance(value, staticmethod | classmethod | property):
        return [value.fget if isinstance(value, property) else value.__func__]
    if isinstance(value, dict | list | tuple | set | frozenset | deque):
        if len(value) > _MOST_ENTRIES:
            return []
        if isinstance(value, dict):
            return [value[key] for key in names & value.keys() or value]
        return list(value)
    held = _used_by(value, names, home) if isfunction(value) else []
    return held + _attributes(value, names, home)


def _attributes(value: Any, names: set[str], home: str) -> list[Any]:
    """List the attributes that have these names, without running any code."""
    if ismodule(value) and not _is_own(value.__name__, home):
        return []
    is_class = isinstance(value, type)
    kinds = (value if is_class else type(value)).__mro__
    tables = [vars(kind) for kind in kinds if _is_own(kind.__module__, home)]
    tables += [] if is_class else [getattr(value, "__dict__", {})]
    found = [table[name] for table in tables for name in names & table.keys()]
    slots = (each.__name__ for each in found if ismemberdescriptor(each))
    return found + [getattr(value, name, None) for name in slots]


def _used_by(function: Any, names: set[str], home: str) -> list[Any]:
    values = [*(function.__defaults__ or ()), *(function.__kwdefaults__ or {}).values()]
    for cell in function.__closure__ or ():
        with suppress(ValueError):  # The variable has no value yet.
            values.append(cell.cell_contents)
    if _is_own(function.__globals__.get("__name__"), home):
        for is_global, name in _names_in(function.__code__):
            if is_global:
                values.append(function.__globals__.get(name))
            else:
                names.add(name)
    return values


@lru_cache(1024)
def _names_in(code: CodeType) -> list[tuple[bool, str]]:
    """List the globals, and the attributes and texts, that some code reads."""
    return [
        (step.opname == "LOAD_GLOBAL", step.argval)
        for step in _instructions(code)
        if step.opname in ("LOAD_GLOBAL", "LOAD_ATTR", "LOAD_METHOD", "LOAD_CONST")
        and isinstance(step.argval, str)
    ]


def _instructions(code: CodeType) -> Iterator[dis.Instruction]:
    """Yield those of inner functions and comprehensions too."""
    yield from dis.get_instructions(code)
    for inner in filter(iscode, code.co_consts):
        yield from _instructions(inner)


def _is_own(module: Any, home: str) -> bool:
    """Tell the user's code from that of installed libraries."""
    package = _package_of(module)
    path = getattr(sys.modules.get(package), "__file__", None) or ""
    is_library = package in _LIBRARIES or package in sys.stdlib_module_names
    return package in (home, "__main__") or not (
        is_library or path.startswith(_INSTALLED)
    )


def _package_of(module: Any) -> str:
    return str(module).partition(".")[0]
