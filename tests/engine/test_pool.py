from contextlib import closing
from types import SimpleNamespace

import psutil
import pytest

from muniment.ingest.jobs import Priority
from muniment.ingest.runners.pool import ProcessPool
from muniment.shared.errors import Unavailable
from tests.support.vaults import eventually


def test_an_idle_pool_keeps_one_child_and_starts_the_others_again(tmp_path, monkeypatch):
    monkeypatch.setenv("MUNIMENT_HOME", str(tmp_path))
    before = set(psutil.Process().children())

    def children():
        return set(psutil.Process().children()) - before

    with closing(ProcessPool(f"postgresql:///none?host={tmp_path}", 3, idle_seconds=0.1)) as pool:
        pool.warm()
        eventually(lambda: len(children()) == 1)
        # The home has no keys, so a child that is running says so.
        for job in [pool.submit(SimpleNamespace(vault="00"), number, Priority.SAVE) for number in range(3)]:
            with pytest.raises(Unavailable, match="key"):
                job.result()
    assert not children()
