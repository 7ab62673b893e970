import gc
import weakref

import pytest

from muniment.engine import views
from muniment.engine.publisher import Publisher
from muniment.engine.snapshot import HiddenFolders
from muniment.engine.views import incremental_view, kept, memo, shared, view

PRIVATE = HiddenFolders(["private/"])


@pytest.fixture
def save(make_vault):
    """`save(files)` writes and indexes them, and gives the next snapshot."""
    vault = make_vault({"a.md": "A", "private/b.md": "B"})
    with vault.store() as store:
        publisher = Publisher(store, [])

        def save(files):
            vault.write(files)
            vault.catch_up()
            publisher.publish_commits()
            return publisher.latest

        yield save


def paths(snapshot):
    return sorted(file.place.path for file in snapshot.files())


def test_a_snapshot_stays_as_it_was_and_its_changes_go_with_it(save):
    first = save({})
    second = save({"a.md": None, "c.md": "C"})
    assert (paths(first), paths(second)) == (["a.md", "private/b.md"], ["c.md", "private/b.md"])
    memo(paths)(first)
    revision = weakref.ref(first.revision)
    del first
    gc.collect()
    assert revision() is None


def test_an_update_is_told_only_of_changes_that_its_caller_may_see(save):
    @incremental_view
    def told(_, changes, previous):
        return [*(previous or []), sorted(file.place.path if file else "gone" for file in changes.files.values())]

    told(save({}).hiding(PRIVATE))
    save({"private/b.md": None, "private/new.md": "New", "c.md": "C"})
    last = save({"a.md": None})
    assert told(last.hiding(PRIVATE)) == [["a.md"], ["c.md", "gone"]]
    assert told(last) == [["c.md", "private/new.md"]]


def test_a_failed_update_loses_no_change(save):
    @incremental_view
    def counted(_, changes, previous, divisor):
        return (previous or 0) + len(changes.files) // divisor

    assert counted(save({}), 1) == 2
    with pytest.raises(ZeroDivisionError):
        counted(save({"c.md": "C"}), 0)
    assert counted(save({"d.md": "D"}), 1) == 4


def test_what_makes_each_kind_of_view_anew(save):
    plain, lasting = view(lambda _, head: object()), memo(lambda _, head: object())
    first = save({})
    before = plain(first, "main"), lasting(first, "main")
    assert (plain(first, "main"), lasting(first, "main")) == before
    second = save({"c.md": "C"})
    assert plain(second, "main") is not before[0] and lasting(second, "main") is before[1]
    assert lasting(second, "other") is not before[1]
    assert shared(view(paths))(second.hiding(PRIVATE)) == paths(second)


def test_eviction_spares_what_is_kept_and_erasure_nothing(save, monkeypatch):
    cheap, dear, snapshot = view(paths), kept(view(paths)), save({})
    restricted = snapshot.hiding(PRIVATE)
    cheap(snapshot), dear(snapshot), dear(restricted)
    monkeypatch.setattr(views, "IDLE_SECONDS", -1)
    snapshot.views.evict()
    assert (cheap.latest(snapshot), dear.latest(restricted), dear.latest(snapshot)) == (None, None, paths(snapshot))
    snapshot.views.erase()
    assert dear.latest(snapshot) is None
