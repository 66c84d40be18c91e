import pytest

from tests.bundle.standin import StandIn, write_document
from tests.support.bridge import Bridge


@pytest.fixture
def layout(user):
    """The user's data folder, with AI Tools on."""
    user.data.create()
    write_document(user.data.layout.switches, on=["ai-tools"])
    return user.data.layout


@pytest.fixture
def daemon(layout):
    standin = StandIn(layout)
    standin.start()
    yield standin
    standin.stop()


@pytest.fixture
def bridge(user):
    with Bridge(user) as client:
        yield client
