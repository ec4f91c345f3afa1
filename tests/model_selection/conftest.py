import pytest

from .spy import Spy


@pytest.fixture
def seen():
    """For each of the spy's predictions: did it share a group, and see the future?"""
    Spy.seen = []
    return Spy.seen
