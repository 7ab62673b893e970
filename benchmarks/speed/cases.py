"""One round of calls that uses every MCP tool as an agent would. `call` times each, and returns its result."""

from collections.abc import Callable
from typing import Any

from benchmarks.speed.clients import Tab
from benchmarks.speed.served import Served

Call = Callable[..., Any]


def read_code(call: Call, served: Served) -> None:
    samples = served.samples
    call("code_find_symbol", name=next(samples.symbols).name)
    call("code_find_symbol", name=next(samples.symbols).name + "q", case="misspelt")
    call("code_impact", target=samples.id_of(samples.hubs), case="a hub")
    call("code_impact", target=samples.id_of(samples.symbols))
    call("code_history", target=samples.id_of(samples.symbols))
    call("code_ask", question=samples.code_question())
    call("code_explore", question=samples.code_question())
    if cursor := (call("code_map", may_refuse=True) or {}).get("cursor"):
        call("code_map", cursor=cursor, case="the next page", may_edit=False)
    call("code_review")
    call("drift_check")


def read_notes(call: Call, served: Served) -> None:
    samples = served.samples
    call("aingle_ground", question=samples.notes_question())
    call("aingle_backlinks", note=next(samples.notes))
    call("aingle_note_context", note=next(samples.notes))
    call("aingle_path", **{"from": next(samples.notes), "to": next(samples.notes)})
    call("aingle_vault_map")
    call("aingle_sources")
    newest, *_ = call("aingle_dag_history", subject=next(samples.notes))
    call("aingle_dag_action", hash=newest["hash"])


def read_memory(call: Call, served: Served) -> None:
    call("get_summary")
    call("search", query=next(served.samples.symbols).name)
    call("export_context_pack")
    call("get_event", id=served.facts[next(served.samples.numbers) % len(served.facts)])


def read_board(call: Call, served: Served) -> None:
    call("suggest_map")
    scopes = call("get_map")["scopes"]
    call("get_scope", id=scopes[next(served.samples.numbers) % len(scopes)]["id"])


def propose(call: Call, served: Served) -> None:
    key, text = f"fact-{next(served.samples.numbers)}", served.samples.code_question()
    call("propose_event", type="note.added", subject=f"topic:{key}", payload={"text": text}, idempotency_key=key)


def edit_board(call: Call, served: Served, tab: Tab) -> None:
    number = next(served.samples.numbers)
    call("adopt_map")
    call("create_template", id=f"kind-{number}", applies_to="scope")
    one, other = (call("create_proposed_scope", name=f"{name} {number}")["scope"]["id"] for name in ("One", "Other"))
    call("update_scope", id=one, description="A part that is only planned.")
    call("set_scope_building", id=one)
    call("set_scope_status", id=one, status="proposed")
    connection = call("create_connection", **{"from": one, "to": other})["connection"]["id"]
    call("update_connection", id=connection, label="uses")
    call("set_connection_building", id=connection)
    call("set_connection_status", id=connection, status="proposed")

    tab.report()
    call("select_scope", id=one)
    call("navigate_to_scope", id=other)
    call("set_query", query=f"One {number}")
    call("get_current_view")
    call("get_selection")

    call("delete_proposed_connection", id=connection)
    for scope in one, other:
        call("delete_proposed_scope", id=scope)
    call("commit_agreement", message=f"Agreement {number}")


READING = [read_code, read_notes, read_memory, read_board]
