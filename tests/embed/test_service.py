import subprocess
import sys
import threading
from contextlib import suppress

import httpx2
import numpy as np
import pytest

from muniment.embed.batching import Batcher, Full, Limits
from muniment.embed.local import LocalEmbedder
from muniment.embed.priority import Priority
from muniment.embed.remote import ServiceClient
from muniment.shared.errors import Unavailable
from muniment.shared.settings import Settings
from tests.support.vaults import ScratchHome, eventually, free_port

MODEL = Settings().embed_model


def test_requests_that_arrive_together_share_a_batch_and_equal_items_are_computed_once():
    batches = []
    batcher = Batcher(lambda items: batches.append(items) or map(str.upper, items), Limits(4, 60, 10))
    futures = batcher.submit(["a", "b"]) + batcher.submit(["b", "c"])
    assert [future.result() for future in futures] == ["A", "B", "B", "C"]
    assert batches == [["a", "b", "c"]]


def test_a_failure_reaches_its_callers_and_the_next_batch_leaves_after_its_wait():
    batcher = Batcher(lambda items: [1 / item for item in items], Limits(4, 0.001, 10))
    with pytest.raises(ZeroDivisionError):
        batcher.submit([0])[0].result()
    assert batcher.submit([2])[0].result() == 0.5


def test_a_full_queue_takes_nothing_of_a_request():
    batcher = Batcher(lambda items: items, Limits(4, 60, 4))
    waiting = batcher.submit([1, 2, 3])
    with pytest.raises(Full):
        batcher.submit([4, 5])
    assert [future.result() for future in waiting + batcher.submit([6])] == [1, 2, 3, 6]


def test_bulk_work_waits_for_a_question(monkeypatch):
    monkeypatch.setattr("muniment.embed.priority.LONGEST_WAIT_SECONDS", 60)
    priority = Priority()
    bulk = threading.Thread(target=priority.wait_for_turn)
    with priority.answering():
        bulk.start()
        bulk.join(0.05)
        assert bulk.is_alive()
    bulk.join()


@pytest.fixture(scope="module")
def service(tmp_path_factory):
    port = free_port()
    url = f"http://127.0.0.1:{port}"
    environment = ScratchHome(tmp_path_factory.mktemp("home"), port=port, embed_url=url).environment

    def is_up():
        assert process.poll() is None
        with suppress(httpx2.ConnectError):
            return httpx2.get(f"{url}/healthz").json()["ready"]

    with subprocess.Popen([sys.executable, "-m", "muniment.embed.service"], env=environment) as process:
        try:
            eventually(is_up, 240)
            yield url
        finally:
            process.terminate()


def test_the_service_gives_what_the_models_give(service):
    texts = [f"note {number}" for number in range(70)]
    assert np.array_equal(ServiceClient(service, MODEL).embed(texts, False), LocalEmbedder(MODEL).embed(texts, False))
    awaited = ServiceClient(service, MODEL).embed(texts[:3], False, is_awaited=True)
    assert np.array_equal(awaited, LocalEmbedder(MODEL).embed(texts[:3], False))
    pairs = [("Where is the key?", "The key is in the drawer."), ("Where is the key?", "Bread needs salt.")]
    right, wrong = ServiceClient(service, Settings().rerank_model).rerank(pairs)
    assert right > 0 > wrong
    right, wrong = ServiceClient(service, Settings().reader_model).read(pairs)
    assert "the drawer" in pairs[0][1][right.start : right.end] and right.margin > 0 > wrong.margin


def test_the_service_refuses_another_model_and_a_malformed_request(service):
    with pytest.raises(Unavailable, match="has the chosen model"):
        ServiceClient(service, "another").embed(["text"], True)
    assert httpx2.post(f"{service}/embed", json={"model": MODEL, "texts": []}).status_code == 400


def test_a_service_that_is_down_is_an_error_naming_its_setting():
    with pytest.raises(Unavailable, match="`embed_url` does not answer"):
        ServiceClient(f"http://127.0.0.1:{free_port()}", MODEL).embed(["text"], True)
