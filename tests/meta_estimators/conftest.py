import pytest
import sklearn

from .spies import FITS, PREDICTIONS


@pytest.fixture(autouse=True)
def _forget_what_spies_saw():
    FITS.clear()
    PREDICTIONS.clear()


@pytest.fixture(params=[False, True], ids=["unrouted", "routed"])
def routing(request):
    with sklearn.config_context(enable_metadata_routing=request.param):
        yield request.param
