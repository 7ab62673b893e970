"""A home gathers vaults, on a server that is made small so that a few dozen stand for thousands."""

import threading
from contextlib import ExitStack, closing

import psycopg
import pytest
from psycopg.conninfo import make_conninfo

from muniment.features.custody import backup
from muniment.features.custody.restore import Wishes, restore
from muniment.graph import cluster, connections
from muniment.graph.custody import staging, transfer
from muniment.graph.home_store import HomeStore
from muniment.graph.schema import Schema
from muniment.shared.errors import Unavailable
from tests.support.memory import local_home

VAULTS = 30
CONNECTIONS = 15


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    small = {"max_connections": CONNECTIONS, "max_locks_per_transaction": 10, "fsync": "off"}
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(cluster, "_SERVER_SETTINGS", cluster._SERVER_SETTINGS | small)
        with local_home(tmp_path_factory.mktemp("home")) as home:
            yield home


def test_more_vaults_than_connections_or_locks_are_open_backed_up_and_restored(home, tmp_path, monkeypatch):
    with ExitStack() as held:
        records = [home.store.add_vault(f"/code/{number}") for number in range(VAULTS)]
        for store in [held.enter_context(closing(home.store.open_vault(record.id))) for record in records]:
            store.log.commit([store.log.draft("test", b"a", None, bytes(16))])
            assert store.log.tip().last_seq == 1
    backup.write_data(home.store.schema, home.paths.keys, tmp_path / "data")

    def stop_halfway(home, tables, format):
        transfer.replace_database(home, [each for each in tables if each[0].schema == "public"], format)
        raise Unavailable("Cut short.")

    with monkeypatch.context() as patch, pytest.raises(Unavailable, match="Cut short"):
        patch.setattr(staging, "replace_database", stop_halfway)
        key_set, _ = backup.KeySet.read(home.paths.keys)
        restore(home.paths, home.store.url, tmp_path / "data", key_set, None, Wishes(force=True))
    staging.settle_restore(home.paths, home.store.url)
    with closing(HomeStore(home.store.url, home.paths.keys)) as restored:
        assert len(restored.vaults()) == VAULTS
        for record in records:
            with closing(restored.open_vault(record.id)) as store:
                assert store.log.tip().last_seq == 1


@pytest.fixture
def impatient(monkeypatch):
    monkeypatch.setattr(connections, "_CONNECT_SECONDS", 0.3)


def failure_at(url, statement="SELECT 1"):
    with closing(Schema(url, "public")) as schema, pytest.raises(Unavailable) as refusal:
        schema.run(statement)
    return str(refusal.value)


def test_each_way_for_the_database_to_fail_is_named(home, tmp_path, impatient):
    url = make_conninfo(home.store.url, application_name="failing")
    assert "No such file or directory" in failure_at(make_conninfo(url, host=str(tmp_path)))
    assert '"absent" does not exist' in failure_at(make_conninfo(url, dbname="absent"))
    assert "cannot be read" in failure_at(f"{url} hunter2") and "hunter2" not in failure_at(f"{url} hunter2")
    assert "out of shared memory" in failure_at(url, "SELECT pg_advisory_xact_lock(generate_series(1, 1000000))")
    with ExitStack() as held:
        with pytest.raises(psycopg.OperationalError, match="too many"):
            for _ in range(CONNECTIONS + 1):
                held.enter_context(psycopg.connect(url))
        assert "no connection left" in failure_at(url)


def test_a_pool_that_is_all_in_use_says_so(home, impatient, monkeypatch):
    monkeypatch.setitem(connections._POOL_SIZES, "public", 1)
    url, failures = make_conninfo(home.store.url, application_name="busy"), []
    with closing(Schema(url, "public")) as holder, holder.transaction():
        (waiting := threading.Thread(target=lambda: failures.append(failure_at(url)))).start()
        waiting.join()
    assert "too busy" in failures[0]
