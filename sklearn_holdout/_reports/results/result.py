"""What every printable result shares."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np

from ..._inference import Estimate
from ..._render import Page

if TYPE_CHECKING:
    import pandas as pd

_Value = TypeVar("_Value")


class Result(ABC):
    """Base of the frozen dataclasses that print as a table and a verdict."""

    @abstractmethod
    def _page(self) -> Page:
        """Lay out what is shown."""

    @abstractmethod
    def _records(self) -> list[dict[str, Any]]:
        """List the rows of the main table, unformatted."""

    @abstractmethod
    def _contents(self) -> dict[str, Any]:
        """Gather what is worth keeping."""

    def __post_init__(self) -> None:
        self.__setstate__(dict(vars(self)))

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update({name: _freeze(value) for name, value in state.items()})

    def __repr__(self) -> str:
        return self._page().text()

    def _repr_html_(self) -> str:
        return self._page().html()

    def to_frame(self) -> "pd.DataFrame":
        """Return the table as a pandas data frame, indexed by its first column."""
        import pandas as pd

        frame = pd.DataFrame(self._records())
        return frame.set_index(frame.columns[0])

    def to_dict(self) -> dict[str, Any]:
        """Return the result as valid JSON: a number that is not finite is None."""
        return _as_json(self._contents())


class FrozenMapping(Mapping[Any, _Value]):
    """A read-only mapping that, unlike ``MappingProxyType``, can be pickled."""

    def __init__(self, items: Mapping[Any, _Value]) -> None:
        self._items = {key: _freeze(value) for key, value in items.items()}

    def __getitem__(self, key: Any) -> _Value:
        return self._items[key]

    def __iter__(self) -> Iterator[Any]:
        return iter(self._items)

    def __len__(self) -> int:
        return len(self._items)

    def __repr__(self) -> str:
        return repr(self._items)


def _freeze(value: Any) -> Any:
    if isinstance(value, np.ndarray):
        value = value.view()
        value.flags.writeable = False
    elif isinstance(value, Mapping):
        value = FrozenMapping(value)
    return value


def _as_json(value: Any) -> Any:
    if isinstance(value, Result | Estimate):
        return value.to_dict()
    if isinstance(value, Mapping):
        return {str(key): _as_json(item) for key, item in value.items()}
    if isinstance(value, list | tuple | np.ndarray):
        return [_as_json(item) for item in value]
    if isinstance(value, np.generic) and value.dtype.kind not in "mM":
        value = value.item()
    if isinstance(value, float):
        return value if np.isfinite(value) else None
    return value if value is None or isinstance(value, str | int) else str(value)
