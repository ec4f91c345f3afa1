"""How good a model is, how sure you can be, and how far it is from the best."""

from . import problems  # noqa: F401
from ._bayes import *  # noqa: F403
from ._inference import *  # noqa: F403
from ._reports import *  # noqa: F403
from ._selection import *  # noqa: F403
from ._splitters import *  # noqa: F403

__version__ = "0.1.0"
