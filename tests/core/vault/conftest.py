import pytest

from tests.support.served import served
from tests.support.vault import Sender
from tests.support.web import web_server


@pytest.fixture(scope="module")
def person(tmp_path_factory):
    yield from served(tmp_path_factory, "vault", "vault:send", "vault:edit")


@pytest.fixture
def agent(person):
    with Sender(person) as bridge:
        yield bridge


@pytest.fixture
def web():
    with web_server() as server:
        yield server


@pytest.fixture
def other():
    with web_server() as server:
        yield server
