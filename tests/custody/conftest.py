from contextlib import ExitStack, closing
from itertools import count
from types import SimpleNamespace

import pytest
from psycopg.conninfo import make_conninfo

from muniment.engine.home import Home
from muniment.shared.paths import HomePaths
from muniment.shared.settings import Settings
from tests.support.custody import Device
from tests.support.memory import local_home

_numbers = count()


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    with local_home(tmp_path_factory.mktemp("server")) as home:
        yield home.store


@pytest.fixture
def new_database(server):
    def make():
        name = f"device_{next(_numbers)}"
        server.schema.run(f"CREATE DATABASE {name}")
        return make_conninfo(server.url, dbname=name)

    return make


@pytest.fixture
def make_device(new_database, tmp_path_factory):
    """Homes inside the test's own process, each with a database and an owner of its own."""
    with ExitStack() as held:

        def make():
            paths = HomePaths.under(tmp_path_factory.mktemp("device"))
            idle = SimpleNamespace(width=1, capacity=1)  # A vault asks how wide its runner is, but no job runs here.
            return Device(held.enter_context(closing(Home(paths, Settings(), new_database(), idle))))

        yield make


@pytest.fixture
def device(make_device):
    return make_device()
