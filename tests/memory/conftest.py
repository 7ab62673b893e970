import pytest

from tests.support.memory import LocalMemory, local_home


@pytest.fixture(scope="session")
def memory_home(tmp_path_factory):
    with local_home(tmp_path_factory.mktemp("memory")) as home:
        yield home


@pytest.fixture
def memory(memory_home):
    return LocalMemory(memory_home)


@pytest.fixture
def owner(memory):
    return memory.owner
