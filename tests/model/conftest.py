import pytest

from tests.support.model_server import model_server


@pytest.fixture
def scripted(cleanup):
    return lambda *script: cleanup.enter_context(model_server(script))
