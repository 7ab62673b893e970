import pytest

from muniment.features.memory.events import sign_event
from muniment.features.memory.payloads import Refused
from muniment.shared.errors import BadInput, Forbidden
from tests.support.custody import can_recover, consent, copy_of_database, redact
from tests.support.memory import AGENT

SECRET = "The marmalade is kept behind the boiler."


def schedule_shred(device, subject):
    signing = device.owner.signing
    ids = [target["event"]["id"] for target in device.call("erasure_plan", subject=subject)["targets"]]
    device.call("custody_commit", events=[signing.sign("subject.shred_scheduled", signing.body(), signing.fetch(ids))])
    return device.call("erasure_plan", subject=subject)["schedules"][0]["id"]


def test_the_current_keys_cannot_open_an_erased_event_in_an_older_copy(device):
    first = device.owner.add("note.added", "person:ada", text=SECRET)
    device.owner.correct(first, "text", "The quince is there too.")
    device.owner.add("note.added", "person:bob", text="Kept.")
    copy, keys = copy_of_database(device.home.store.schema), device.home.paths.keys
    words = "marmalade", "quince", "person:ada", "Kept"
    assert can_recover(keys, copy, *words) == list(words)
    redact(device.owner, first)
    assert can_recover(keys, copy + copy_of_database(device.home.store.schema), *words) == ["Kept"]
    assert not any(b"marmalade" in file.read_bytes() for file in keys.iterdir())
    device.restart()
    assert (device.facts(), device.call("memory_verify")) == (["Kept."], 6)


def test_erased_content_leaves_search_and_packs_with_its_copies(device):
    fact = device.owner.add("note.added", "person:ada", text=SECRET)
    device.owner.approve(device.propose("learning.captured", "topic:jam", {"text": SECRET.upper()}))
    assert "marmalade" in device.text("search", AGENT, query="boiler")
    redact(device.owner, fact)
    seen = device.text("search", AGENT, query="boiler") + device.text("export_context_pack", AGENT, profile="full")
    assert "marmalade" not in seen.lower()
    assert device.call("get_event", AGENT, id=fact)["status"] == "redacted"


def test_erased_content_cannot_return_by_proposal_or_import(device):
    redact(device.owner, device.owner.add("note.added", "person:ada", text=SECRET))
    device.restart()
    with pytest.raises(Refused, match="erased"):
        device.propose("learning.captured", "topic:other", {"text": f"  {SECRET.lower()}"})
    report = device.call("memory_import_markdown", files={"notes.md": f"- {SECRET}\n- Something else.\n"})
    assert (report["counts"]["new"], [error["code"] for error in report["errors"]]) == (1, ["BLOCKED"])


def test_an_erasure_that_a_crash_cut_short_is_finished_at_the_next_opening(device):
    [case] = device.owner.signing.fetch([device.owner.add("note.added", "person:ada", text=SECRET)])
    with device.store() as store:
        store.append(
            [sign_event(device.owner.signer, "event.redacted", device.owner.signing.body(), [case.event.action], 0)]
        )
    device.restart()
    assert device.facts() == []
    assert not can_recover(device.home.paths.keys, copy_of_database(device.home.store.schema), "marmalade")


def test_a_scheduled_shred_hides_a_subject_until_it_is_cancelled_or_finalized(device):
    signing = device.owner.signing
    fact = device.owner.add("note.added", "person:ada", text=SECRET)
    device.propose(subject="person:ada")
    schedule = schedule_shred(device, "person:ada")
    assert (device.facts(), device.call("memory_pending")["total"]) == ([], 0)
    assert "person:ada" not in device.text("get_event", AGENT, id=fact)

    device.call(
        "custody_commit", events=[signing.sign("subject.shred_cancelled", signing.body(), signing.fetch([schedule]))]
    )
    assert (device.facts(), device.call("memory_pending")["total"]) == ([SECRET], 1)

    schedule_shred(device, "person:ada")
    redact(device.owner, subject="person:ada")
    assert not can_recover(device.home.paths.keys, copy_of_database(device.home.store.schema), "person:ada")
    assert device.call("memory_verify") == 8


def test_only_the_owner_erases_and_never_a_decision(device):
    proposal, signing = device.propose(), device.owner.signing
    approval = device.owner.approve(proposal)
    [case] = signing.fetch([proposal])
    action, body = sign_event(device.home.keys.signer, "event.redacted", signing.body(), [case.event.action], 0)
    with pytest.raises(Forbidden, match="owner's signature"):
        device.call("custody_commit", events=[action._asdict() | {"body": body}])
    with pytest.raises(BadInput, match="decision"):
        redact(device.owner, approval)
    assert device.facts() == ["A note."]


def test_a_consent_allows_one_operation_on_one_target_once(device):
    for folder in "/first", "/second":
        device.home.store.add_vault(folder)
    signed = consent(device.owner, "vault_remove", "/first")
    for operation, arguments in ("vault_remove", {"folder": "/second"}), ("vault_prune", {"folders": ["/first"]}):
        with pytest.raises(Forbidden):
            device.call(operation, consent=signed, **arguments)
    device.call("vault_remove", folder="/first", consent=signed)
    device.home.store.add_vault("/first")
    with pytest.raises(Forbidden):
        device.call("vault_remove", folder="/first", consent=signed)
