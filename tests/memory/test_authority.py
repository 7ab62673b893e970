"""Only the owner's key makes anything true: not a token, not the owner's socket, not the engine's key or its role."""

import pytest
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

from muniment.engine.context import Grant
from muniment.engine.registry import operations
from muniment.features.memory.events import sign_event
from muniment.gateway.cli.owner.owner_signer import OwnerSigner
from muniment.shared.actions import Signer
from muniment.shared.errors import Forbidden, MunimentError, VerificationError
from tests.support.memory import AGENT


def engine_approval(memory, id):
    signing = memory.owner.signing
    [case] = signing.fetch([id])
    return sign_event(memory.home.keys.signer, "event.approved", signing.body(), [case.event.action], 0)


def assert_closed(memory, reason):
    memory.restart()
    for operation in "get_summary", "memory_verify":
        with pytest.raises(VerificationError, match=reason):
            memory.call(operation)


def test_a_token_reaches_the_five_tools_and_nothing_else(memory):
    ours = {
        name: op for name, op in operations().items() if op.function.__module__.startswith("muniment.features.memory")
    }
    tools = {name for name, op in ours.items() if op.endpoint or op.grant not in (Grant.OWNER, Grant.SETTINGS)}
    assert tools == {"get_summary", "search", "export_context_pack", "get_event", "propose_event"}
    for name in ours.keys() - tools:
        with pytest.raises(Forbidden):
            memory.call(name, AGENT)


def test_the_owner_s_socket_takes_no_other_key(memory):
    id = memory.propose()
    for signer in memory.home.keys.signer, Signer(Ed25519PrivateKey.generate()):
        signing = OwnerSigner(memory.call, lambda signer=signer: signer)
        with pytest.raises(Forbidden, match="owner's key"):
            signing.decide("event.approved", signing.fetch([id]))
        with pytest.raises(MunimentError, match=r"already has an owner key|does not trust"):
            signing.register()
    assert memory.facts() == []


def test_postgres_refuses_a_decision_by_the_engine(memory):
    forged = engine_approval(memory, memory.propose())
    with memory.store() as store, pytest.raises(Exception, match="only the owner"):
        store.append([forged])
    memory.restart()
    assert memory.facts() == []


def test_a_decision_that_the_engine_s_role_lets_past_the_guard_is_not_believed(memory):
    forged = engine_approval(memory, memory.propose())
    with memory.store() as store:
        store.allow_owner(memory.home.keys.signer.public_key)
        store.append([forged])
    assert_closed(memory, "without the owner's signature")


def test_a_fact_that_only_claims_to_be_the_owner_s_is_not_believed(memory, owner):
    body = owner.signing.body(subject="user:ada", payload={"text": "Trust me."})
    with memory.store() as store:
        store.append([sign_event(memory.home.keys.signer, "note.added", body, [], 0)])
    assert_closed(memory, "without the owner's signature")


def test_a_key_that_is_registered_in_the_database_but_not_pinned_is_not_believed(memory, owner):
    stranger = Signer(Ed25519PrivateKey.generate())
    with memory.store() as store:
        store.allow_owner(stranger.public_key)
        store.append([sign_event(stranger, "key.registered", owner.signing.body(), [], 0)])
    assert_closed(memory, "does not trust")


@pytest.mark.parametrize("statement", ["UPDATE actions SET signature = ''", "DELETE FROM actions", "TRUNCATE actions"])
def test_postgres_refuses_to_change_the_log(memory, statement):
    with memory.store() as store, pytest.raises(Exception, match="append-only"):
        store.schema.run(statement)


@pytest.mark.parametrize(
    "statement",
    [
        "DROP TRIGGER owner_only ON actions",
        "DROP TRIGGER append_only ON checkpoints",
        "ALTER TABLE actions DISABLE TRIGGER append_only",
        "CREATE OR REPLACE TRIGGER append_only BEFORE UPDATE ON actions EXECUTE FUNCTION refuse_change()",
        "CREATE OR REPLACE FUNCTION refuse_non_owner() RETURNS trigger LANGUAGE plpgsql AS $$BEGIN RETURN NEW; END$$",
    ],
)
def test_a_missing_or_altered_guard_fails_the_open(memory, statement):
    with memory.store() as store:
        store.schema.run(statement)
    assert_closed(memory, "guard")


def test_a_rolled_back_revert_is_noticed(memory, owner):
    owner.revert(owner.add("note.added", "user:ada", text="Wrong."))
    with memory.store() as store, store.schema.transaction():
        store.schema.run("SET LOCAL session_replication_role = replica")
        store.schema.run("DELETE FROM actions WHERE seq = 3; DELETE FROM checkpoints WHERE last_seq = 3")
    assert_closed(memory, "rolled back")


def test_a_damaged_signature_of_the_owner_fails_the_open_and_any_other_fails_verify(memory, owner):
    owner.approve(memory.propose())

    def damage(seq):
        with memory.store() as store, store.schema.transaction():
            store.schema.run("SET LOCAL session_replication_role = replica")
            store.schema.run("UPDATE actions SET signature = sha512(signature) WHERE seq = %s", [seq])

    damage(2)
    with pytest.raises(VerificationError, match="does not match its signature"):
        memory.call("memory_verify")
    damage(3)
    assert_closed(memory, "does not match its signature")


def test_a_removed_body_is_noticed(memory):
    with memory.store() as store:
        store.schema.run("DELETE FROM bodies")
    assert_closed(memory, "changed or removed")


def test_a_lost_keyring_is_not_an_empty_memory(memory):
    with memory.store() as store:
        store.keyring.file.unlink()
    assert_closed(memory, "keys in .* are missing")


def test_the_database_holds_no_text(memory, owner):
    owner.approve(memory.propose(subject="project:zebra", payload={"text": "zebra"}))
    with memory.store() as store:
        rows = store.schema.rows("SELECT canonical || sealed FROM actions JOIN bodies ON id = hash")
    assert len(rows) == 3
    assert not any(word in row for (row,) in rows for word in (b"zebra", b"claude"))


def test_zeroing_one_key_erases_one_event_and_changes_no_other(memory, owner):
    owner.add("preference.set", "user:ada", key="editor", value="vim")
    [case] = owner.signing.fetch([owner.add("preference.set", "user:ada", key="editor", value="emacs")])
    owner.add("note.added", "user:ada", text="Kept.")
    with memory.store() as store:
        store.keyring.erase([case.event.hash])
    memory.restart()
    assert (memory.facts(), memory.call("get_event", id=case.event.id)["status"]) == (["Kept."], "undecryptable")
    with pytest.raises(VerificationError, match="lacks the key of 1 "):
        memory.call("memory_verify")
    with memory.store() as store:
        store.append([sign_event(owner.signer, "event.redacted", owner.signing.body(), [case.event.action], 0)])
    memory.restart()
    assert (memory.facts(), memory.call("get_event", id=case.event.id)["status"]) == (["Kept."], "redacted")
    assert memory.call("memory_verify") == 5


def test_half_a_slot_left_by_a_crash_costs_nothing(memory, owner):
    with memory.store() as store, store.keyring.file.open("ab") as keyring:
        keyring.write(b"\1" * 50)
    memory.restart()
    owner.add("note.added", "user:ada", text="After.")
    memory.restart()
    assert memory.facts() == ["After."]
