"""The Bayes error, estimated from labelled rows."""

from .estimate import estimate_bayes_error
