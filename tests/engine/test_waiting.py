"""What must wait for other work, and what must not."""

import socket
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from dataclasses import replace
from types import SimpleNamespace

from muniment.engine.context import OWNER, Context
from muniment.engine.registry import invoke, operations
from muniment.engine.vault import Use
from muniment.gateway.daemon.protocol import CatchUp
from muniment.graph.custody.upkeep import drop_old_readings
from tests.support.memory import local_home
from tests.support.repositories import ScratchRepository
from tests.support.vaults import ScratchHome, ScratchVault, eventually


def test_drift_and_history_do_not_wait_for_vectors(tmp_path):
    ScratchRepository(tmp_path / "vault").commit({"a.py": "def a(): ...\n", "a.md": "Call `a()`.\n"})
    silent = socket.create_server(("127.0.0.1", 0))  # It takes requests, and answers none.
    endpoint = f"http://127.0.0.1:{silent.getsockname()[1]}/v1"
    home = ScratchHome(tmp_path / "home", embed_endpoint=endpoint, embed_model="any", rerank_model="none")
    with closing(ScratchVault(home, tmp_path / "vault", {}, serve=True, vectors=True)) as vault, silent:
        vault.client.request(CatchUp())
        vault.run("drift")
        vault.run("history", "a")
        state = vault.call("status")
        assert "vectors" in state["index"]["pending"] and not state["summary"]["problems"]


def test_old_passages_are_not_dropped_while_a_worker_may_be_using_them(make_vault, own_home):
    vault = make_vault({"a.md": "The first version."}, home=own_home)
    vault.write({"a.md": "The second version."})
    vault.catch_up()
    with own_home.store() as home, vault.store() as store, ThreadPoolExecutor(1) as thread:
        readings = [id for (id,) in store.schema.rows("SELECT id FROM readings")]
        with store.schema.working():
            dropping = thread.submit(drop_old_readings, home.schema, store.schema, readings)
            eventually(lambda: store.schema.value("SELECT count(*) FROM pg_locks WHERE NOT granted"))
            assert store.schema.value("SELECT count(*) FROM readings") == 2
        dropping.result()
        assert store.schema.value("SELECT count(*) FROM readings") == 1


def test_a_vault_stays_open_under_upkeep_when_its_last_client_leaves(tmp_path):
    with local_home(tmp_path / "home") as home, ExitStack() as client:
        home.shared.scheduler.runner = SimpleNamespace(width=1)
        client.enter_context(home.use(home.store.add_vault(str(tmp_path)), Use()))
        with home.holding_open_vaults() as [vault]:
            client.close()
            assert not vault.closing.is_set() and vault.store.linking.stale() == []
        assert vault.closing.is_set() and home.vaults_in_use == []


def test_an_answer_that_a_save_overtakes_is_made_again_and_then_says_if_it_is_not_ready(tmp_path, monkeypatch):
    def answer(context, arguments):
        runs.append(context.snapshot)
        if len(runs) <= int(arguments.name):
            publisher = context.vault.indexer._publisher
            publisher.publish_start(), publisher.publish_end()
        return context.index_state().ready

    monkeypatch.setitem(operations(), "code_find_symbol", replace(operations()["code_find_symbol"], function=answer))
    (tmp_path / "vault").mkdir()
    with local_home(tmp_path / "home") as home:
        home.shared.scheduler.runner = SimpleNamespace(width=1)
        with home.use(home.store.add_vault(str(tmp_path / "vault")), Use(serve=True)) as vault:
            vault.wait_for()
            for saves, expected in (0, (1, "true")), (1, (2, "true")), (2, (2, "false")):
                runs = []
                text = invoke("code_find_symbol", Context(home, OWNER, vault), {"name": str(saves)}).text
                assert (len(runs), text) == expected
