"""Stored predictions pose as an estimator, so that scikit-learn can score them."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.utils import Tags


class Replay(BaseEstimator):
    """Has just the methods named in ``responses``; each ignores its ``X``.

    ``classes`` is None for a regressor. A response that is an exception is raised.
    """

    def __init__(
        self, responses: Mapping[str, Any], classes: np.ndarray | None
    ) -> None:
        self.responses = responses
        self.classes = classes

    @property
    def classes_(self) -> np.ndarray | None:
        return self.classes

    def __getattr__(self, name: str) -> Callable[[Any], Any]:
        if name not in vars(self).get("responses", ()):
            raise AttributeError(name)

        def respond(X: Any) -> Any:
            if isinstance(response := self.responses[name], Exception):
                raise response
            return response

        respond.__name__ = name
        return respond

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.estimator_type = "regressor" if self.classes is None else "classifier"
        return tags
