import matplotlib
import matplotlib.pyplot as plt
import pytest
from hypothesis import settings
from threadpoolctl import threadpool_limits

matplotlib.use("agg")
settings.register_profile(
    "seeded", derandomize=True, deadline=None, max_examples=50, database=None
)
settings.load_profile("seeded")


@pytest.fixture(autouse=True, scope="session")
def one_thread():
    """Test data are small, so threads only get in each other's way."""
    with threadpool_limits(1):
        yield


@pytest.fixture(autouse=True)
def close_figures():
    yield
    plt.close("all")
