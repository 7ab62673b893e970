"""The engine on an outside Postgres and Redis, with real Celery workers, through the faults that a stack meets."""

import base64
import json
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress

import psycopg
import pytest
import redis
from testcontainers.core.container import DockerContainer

from tests.support.vaults import ScratchHome, ScratchVault, eventually, free_port
from tests.support.workers import CeleryWorker, digest, project, wait_until_indexed

pytestmark = pytest.mark.slow


class Stack:
    def __init__(self, folder):
        postgres_port, redis_port = free_port(), free_port()
        self.postgres = DockerContainer("pgvector/pgvector:pg18").with_env("POSTGRES_PASSWORD", "test")
        self.postgres.ports["5432/tcp"] = "127.0.0.1", postgres_port
        self.redis = DockerContainer("redis:7")
        self.redis.ports["6379/tcp"] = "127.0.0.1", redis_port
        self.database_url = f"postgresql://postgres:test@127.0.0.1:{postgres_port}/postgres"
        self.broker = redis.Redis("127.0.0.1", redis_port)
        self.home = ScratchHome(
            folder, database_url=self.database_url, broker_url=f"redis://127.0.0.1:{redis_port}/0", max_parse_seconds=1
        )
        self.workers = []

    def answers(self):
        with suppress(psycopg.OperationalError, redis.RedisError), psycopg.connect(self.database_url):
            return self.broker.ping()

    def add_worker(self):
        self.workers.append(CeleryWorker(self.home))

    def kill_worker(self):
        self.workers.pop(0).close()

    def busy_workers(self):
        with psycopg.connect(self.database_url) as connection:
            return connection.execute("SELECT count(*) FROM pg_locks WHERE locktype = 'advisory'").fetchone()[0]


@pytest.fixture(scope="module")
def stack(tmp_path_factory):
    stack = Stack(tmp_path_factory.mktemp("home"))
    with stack.postgres, stack.redis:
        eventually(stack.answers)
        stack.add_worker()
        stack.add_worker()
        yield stack
        while stack.workers:
            stack.kill_worker()


@pytest.fixture
def vault(stack, tmp_path):
    with closing(ScratchVault(stack.home, tmp_path, {}, serve=True)) as vault:
        vault.catch_up()
        yield vault


def replace_workers(stack):
    for _ in list(stack.workers):
        stack.kill_worker()
        stack.add_worker()


FAULTS = {
    "no fault": lambda stack: None,
    "workers are killed": replace_workers,
    "redis is flushed": lambda stack: stack.broker.flushall(),
    "redis restarts": lambda stack: stack.redis.get_wrapped_container().restart(timeout=0),
    "postgres restarts": lambda stack: stack.postgres.get_wrapped_container().restart(timeout=0),
}


@pytest.mark.parametrize("fault", FAULTS)
def test_indexing_ends_with_the_embedded_form_s_graph(stack, vault, make_vault, fault):
    files = project(list(FAULTS).index(fault))
    expected = digest(make_vault(files))
    with ThreadPoolExecutor() as threads:
        busy = threads.submit(eventually, stack.busy_workers)
        vault.write(files)
        busy.result()
    FAULTS[fault](stack)
    wait_until_indexed(vault, files)
    assert digest(vault) == expected
    assert vault.call("verify")["actions"] == len(files)


def test_a_file_that_kills_workers_is_set_aside(vault):
    stalling = "# A comment.\n" * 150_000 + "def end(): ...\n"
    vault.write({"good.py": "def good(): ...\n", "stalling.py": "def start():\n    pass\n" + stalling})
    [skipped] = vault.catch_up()["skipped"]
    assert (skipped["path"], "crashed the parser" in skipped["reason"]) == ("stalling.py", True)
    assert len(vault.call("code_find_symbol", name="good")) == 1


def test_redis_holds_no_names_and_the_gateway_says_when_it_is_down(stack, vault):
    while stack.workers:
        stack.kill_worker()
    vault.write({"quillwort.py": "def zebrafinch(): ...\n"})
    [queue, *_] = eventually(lambda: stack.broker.keys("ingest*"))  # Each priority has a list of its own.
    message = stack.broker.lindex(queue, 0)
    arguments = json.loads(base64.b64decode(json.loads(message)["body"]))[0]
    assert [type(argument) for argument in arguments] == [str, int] and int(arguments[0], 16)
    assert b"quillwort" not in message

    stack.redis.get_wrapped_container().stop(timeout=0)
    eventually(lambda: "Redis is not answering" in vault.call("code_map")["index"].get("problem", ""))
    stack.redis.get_wrapped_container().start()
    stack.add_worker()
    eventually(lambda: vault.call("code_find_symbol", name="zebrafinch"))
