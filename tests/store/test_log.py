import pytest

from muniment.graph.migrate import migrate
from muniment.shared.actions import salted
from muniment.shared.errors import Unavailable


@pytest.fixture
def store(make_vault):
    with make_vault({}).store() as store:
        yield store


def test_a_redelivered_action_is_dropped(store):
    first = store.log.draft("test", b"a", None, salted(b"1"))
    rival = store.log.draft("test", b"a", None, salted(b"2"))
    second = store.log.draft("test", b"a", first.action, salted(b"3"))
    assert [entry.seq for entry in store.log.commit([first])] == [1]
    assert [(entry.seq, entry.action) for entry in store.log.commit([first, rival, second])] == [(2, second.action)]
    assert [store.log.open_payload(entry) for entry in store.log.history(b"a")] == [b"3", b"1"]
    assert [checkpoint.last_seq for checkpoint in store.log.checkpoints()] == [1, 2]


@pytest.mark.parametrize("table", ["actions", "checkpoints"])
@pytest.mark.parametrize("statement", ["UPDATE {} SET signature = ''", "DELETE FROM {}", "TRUNCATE {}"])
def test_postgres_refuses_to_change_the_log(store, table, statement):
    with pytest.raises(Exception, match="append-only"):
        store.schema.run(statement.format(table))


def test_only_one_delivery_of_a_job_may_commit(store):
    [job] = store.jobs.add([b"work"])
    for attempts in 1, 2:
        with store.jobs.attempt(job) as description:
            assert (description, store.jobs.states()) == (b"work", {job: (attempts, True, None)})
    assert store.jobs.states() == {job: (2, False, None)}
    assert (store.jobs.finish(job), store.jobs.finish(job)) == (True, False)
    with store.jobs.attempt(job) as description:
        assert description is None


def test_a_schema_from_a_newer_release_is_refused(store):
    store.schema.run("INSERT INTO migrations VALUES ('vault/999_future.sql')")
    with pytest.raises(Unavailable, match="newer Muniment"):
        migrate(store.schema, ["log", "vault"])
