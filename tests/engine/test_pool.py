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


@pytest.mark.parametrize("other", [("0b", Priority.BULK), ("0a", Priority.BACKGROUND)])
def test_work_that_needs_another_linker_or_none_leaves_the_child_of_saves_alone(tmp_path, monkeypatch, other):
    monkeypatch.setenv("MUNIMENT_HOME", str(tmp_path))
    before = set(psutil.Process().children())
    with closing(ProcessPool(f"postgresql:///none?host={tmp_path}", 1)) as pool:
        for vault, priority in [("0a", Priority.SAVE), other] * 2:
            assert pool.submit(SimpleNamespace(vault=vault), 1, priority).exception()
        children = sorted(set(psutil.Process().children()) - before, key=psutil.Process.create_time)
        saver, bulk = (child.nice() for child in children)
        assert saver == psutil.Process().nice() and bulk >= 10
