import threading
from types import SimpleNamespace

from muniment.features.library import loading
from muniment.graph.catalog import Catalog


def test_a_question_loads_no_longer_than_it_may_wait_and_the_rest_stays_pending(make_vault, monkeypatch):
    vault = make_vault({"a/test_a.py": "def test_a(): ...", "b.py": "def b(): ...", "c.md": "# C"})
    vault.catch_up()
    monkeypatch.setattr(loading, "FILES_A_STEP", 2)
    monkeypatch.setattr(loading, "time", SimpleNamespace(monotonic=iter(range(0, 100, 3)).__next__))
    with vault.store() as store:
        catalog = Catalog(store.log, store.keys)
        catalog.refresh()
        loader = loading.Loader(SimpleNamespace(store=store, folder=vault.folder, closing=threading.Event()))
        loader.arrived.append(dict(catalog))
        assert not loader.load(seconds=5)
        assert {each.place.path for each in loader.library.documents.values()} == {"b.py", "c.md"}
        assert loader.load(seconds=None) and len(loader.library.documents) == 3
