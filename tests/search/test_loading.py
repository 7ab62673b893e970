import threading
from types import SimpleNamespace

from muniment.features.library import loading
from muniment.graph.catalog import Catalog


def test_a_question_loads_no_longer_than_its_patience_and_the_rest_stays_owed(make_vault, monkeypatch):
    vault = make_vault({"a/test_a.py": "def test_a(): ...", "b.py": "def b(): ...", "c.md": "# C"})
    vault.catch_up()
    monkeypatch.setattr(loading, "FILES_A_STEP", 2)
    monkeypatch.setattr(loading, "time", SimpleNamespace(monotonic=iter(range(0, 100, 3)).__next__))
    with vault.store() as store:
        catalog = Catalog(store.log, store.keys)
        catalog.refresh()
        served = SimpleNamespace(store=store, is_served=True, closing=threading.Event(), follow=lambda _: catalog.all())
        loader = loading.VaultLibrary(served)
        assert not loader.catch_up(patience=5)
        assert {each.place.path for each in loader.library.documents.values()} == {"b.py", "c.md"}
        assert loader.catch_up(patience=-1) and len(loader.library.documents) == 3
