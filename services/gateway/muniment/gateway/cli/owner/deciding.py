"""The owner's decisions. Each shows what is about to be signed, asks, and only then loads the key."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import click
import msgspec
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

from muniment.features.memory import payloads
from muniment.features.memory.events import Body
from muniment.features.memory.records import Status
from muniment.features.memory.views import Line, Prepared
from muniment.gateway.cli.connection import engine
from muniment.gateway.cli.output import counted, say, tell
from muniment.gateway.cli.owner.display import show_body, show_lines, show_verified, visible
from muniment.gateway.cli.owner.key_file import key_file, load_key, save_key
from muniment.gateway.cli.owner.owner_signer import OwnerSigner, VerifiedEvent
from muniment.gateway.cli.owner.session import ask_passphrase, confirm, owner_session, require_terminal
from muniment.shared.actions import Signer, key_id
from muniment.shared.errors import BadInput, Forbidden, MunimentError, NotFound

_SHORTEST_PASSPHRASE = 8
_VERBS = {payloads.APPROVED: "Approve", payloads.REJECTED: "Reject", payloads.REVERTED: "Revert"}


def init_user(wants_passphrase: bool) -> None:
    require_terminal()
    with engine() as client:
        file, info = key_file(client.paths), client.call("memory_owner_info")
        if info["is_registered"] or (info["pinned_key"] and not file.exists()):
            raise Forbidden("This home already has an owner key, and only that key can name another.")
        # A key file with no registration was left by a run that was cut short.
        signer = load_key(file, ask_passphrase) if file.exists() else _new_key(file, wants_passphrase)
        OwnerSigner(client.call, lambda: signer).register()
    say(f"Registered {key_id(signer.public_key)}. It is in {file}, and `muniment backup-keys` backs it up.")
    say("`muniment keys recovery-code` makes a code that can replace it, should it be lost.")


def add(event_type: str, supersedes: Sequence[str], **fields: Any) -> None:
    with owner_session() as owner:
        _state(owner, event_type, owner.body(vault=owner.info.vault, **fields), supersedes)


def correct(id: str, correction: dict[str, Any], forced: bool) -> None:
    with owner_session() as owner:
        [verified] = owner.fetch([id])
        if not verified.details.event.is_current:
            raise BadInput(f"{verified.event.id} is not a current fact. See `muniment memory show {id} --tree`.")
        body = owner.body(subject=verified.details.event.subject, payload=correction, forced=forced)
        _state(owner, payloads.CORRECTED, body, [verified.event.id])


def decide(event_type: str, ids: Sequence[str], reason: str | None, replaces_rivals: bool = False) -> None:
    with owner_session() as owner:
        verified_events = owner.fetch(ids)
        owner.call("memory_check_decision", type=event_type, ids=[verified.event.id for verified in verified_events])
        for verified in verified_events:
            show_verified(verified)
            if event_type == payloads.REVERTED and verified.details.event.is_current:
                earlier = (parent.details.event for parent in owner.fetch(verified.details.event.parents))
                show_lines("Reverting brings back:", (line for line in earlier if line.status is Status.ACTIVE))
        instead = ", in place of any rivals" if replaces_rivals else ""
        confirm(f"\n{_VERBS[event_type]} {counted(len(verified_events), 'event')}{instead}?")
        owner.decide(event_type, verified_events, reason=reason)
        say("Signed.")
        if event_type == payloads.APPROVED:
            for verified in verified_events:
                _deal_with_conflict(owner, verified, replaces_rivals)


def resolve(id: str, reason: str | None) -> None:
    with owner_session() as owner:
        [verified] = owner.fetch([id])
        if not verified.details.event.is_in_conflict:
            raise BadInput(f"{verified.event.id} is in no conflict. See `muniment memory conflicts`.")
        show_verified(verified)
        confirm("\nKeep this one in place of the others?")
        say(f"Signed {_keep(owner, verified, reason).id}.")


def review() -> None:
    with owner_session() as owner:
        queue = owner.call("memory_pending", limit=10_000)
        for number, item in enumerate(queue["pending"], 1):
            [verified] = owner.fetch([item["event"]["id"]])  # Read afresh: the last answer may have changed its effect.
            if verified.details.event.status is Status.PROPOSED and not verified.details.event.superseded_by:
                say(f"\nProposal {number:,} of {queue['total']:,}")
                show_verified(verified)
                if not _review_one(owner, verified):
                    break
        say(f"\nStill pending: {owner.call('memory_pending', limit=1)['total']:,}.")


def approve_import(import_id: str, owner_lines: str | None) -> None:
    with owner_session() as owner:
        lines = owner.call("memory_import_events", name=import_id)
        waiting = [line for line in lines if line["event"]["status"] == Status.PROPOSED]
        if owner_lines:
            known = {line["block_id"] for line in waiting if line["block_id"]}
            chosen = known if owner_lines == "all" else set(owner_lines.replace(",", " ").split())
            if unknown := chosen - known:
                raise NotFound(f"{min(unknown)} is not a line of yours that awaits approval. See the import's report.")
            waiting = [line for line in waiting if line["block_id"] in chosen]
        verified_events = _confirm_import(owner, waiting, "Approve")
        blocks = [line["block_id"] for line in waiting if line["block_id"]]
        owner.decide(payloads.BATCH_APPROVED, verified_events, import_id=import_id, confirmed_block_ids=blocks)
        say("Signed.")


def revert_import(import_id: str, reason: str | None) -> None:
    with owner_session() as owner:
        lines = owner.call("memory_import_events", name=import_id)
        live = [line for line in lines if line["event"]["status"] in (Status.PROPOSED, Status.ACTIVE)]
        owner.decide(payloads.REVERTED, _confirm_import(owner, live, "Revert"), import_id=import_id, reason=reason)
        say("Signed.")


def give_verdict(id: str, verdict: str) -> None:
    with owner_session() as owner:
        [verified] = owner.fetch([id])
        show_verified(verified)
        confirm(f"\nRecord that its claim is {verdict} by what it cites?")
        owner.decide(payloads.ATTESTED, [verified], target_event_ids=[verified.event.id], statement=verdict)
        say("Signed. A verdict changes no status: approve, reject or revert the event as you see fit.")


def _new_key(file: Path, wants_passphrase: bool) -> Signer:
    key = Ed25519PrivateKey.generate()
    signer = Signer(key)
    say(f"Your new owner key is {key_id(signer.public_key)}. Only it will be able to make anything a fact.")
    if not wants_passphrase:
        say("With no passphrase, any program that runs as you can approve in your name.")
    confirm("Register it?")
    save_key(file, key, new_passphrase() if wants_passphrase else None)
    return signer


def new_passphrase() -> str:
    passphrase = str(
        click.prompt(
            f"New passphrase ({_SHORTEST_PASSPHRASE} characters or more)", hide_input=True, confirmation_prompt=True
        )
    )
    if len(passphrase) < _SHORTEST_PASSPHRASE:
        raise BadInput(f"A passphrase needs {_SHORTEST_PASSPHRASE} characters or more. Nothing was changed.")
    return passphrase


def _state(owner: OwnerSigner, event_type: str, body: Body, supersedes: Sequence[str]) -> None:
    prepared = msgspec.convert(
        owner.call("memory_prepare", type=event_type, body=body, supersedes=supersedes), Prepared
    )
    if prepared.duplicate_of:
        return say(f"That is already {prepared.duplicate_of}.")
    parents = owner.fetch(prepared.parents)
    say(visible(event_type))
    show_body(body)
    replaced = {line.id: line for line in [*(parent.details.event for parent in parents), *prepared.replaces]}
    show_lines("It would replace:", replaced.values())
    show_lines("It would conflict with:", prepared.conflicts_with)
    confirm("\nSign it?")
    line = owner.write(event_type, body, parents)
    say(f"Signed {line.id}.")
    return _warn_of_conflict(line)


def _review_one(owner: OwnerSigner, verified: VerifiedEvent) -> bool:
    """Return whether to go on."""
    choices = {"a": "approve", "r": "reject", "s": "skip", "q": "quit"}
    if verified.details.conflicts_with:
        choices = {"i": "approve instead of the others"} | choices
    menu = ", ".join(f"{letter} = {meaning}" for letter, meaning in choices.items())
    answer = click.prompt(f"\n{menu}", type=click.Choice(list(choices)), default="s", show_choices=False)
    try:
        if answer in "ai":
            owner.decide(payloads.APPROVED, [verified])
            _deal_with_conflict(owner, verified, replaces_rivals=answer == "i")
        elif answer == "r":
            owner.decide(payloads.REJECTED, [verified], reason=click.prompt("Reason", default="", show_default=False))
    except Forbidden:
        raise
    except MunimentError as error:
        tell(str(error))
        return _review_one(owner, verified)
    return bool(answer != "q")


def _deal_with_conflict(owner: OwnerSigner, shown: VerifiedEvent, replaces_rivals: bool) -> None:
    """Only rivals that the owner has been shown are replaced."""
    [approved] = owner.fetch([shown.event.id])
    rivals = {line.id for line in approved.details.conflicts_with}
    if replaces_rivals and rivals and rivals <= {line.id for line in shown.details.conflicts_with}:
        _keep(owner, approved, None)
    else:
        _warn_of_conflict(approved.details.event)


def _keep(owner: OwnerSigner, chosen: VerifiedEvent, reason: str | None) -> Line:
    rivals = owner.fetch([line.id for line in chosen.details.conflicts_with])
    return owner.decide(payloads.RESOLVED, [chosen, *rivals], chosen=chosen.event.id, reason=reason)


def _warn_of_conflict(line: Line) -> None:
    if line.is_in_conflict:
        say(f"{line.id[-8:]} is in conflict with another fact. Keep it with `muniment memory resolve {line.id[-8:]}`.")


def _confirm_import(owner: OwnerSigner, lines: list[Any], verb: str) -> list[VerifiedEvent]:
    if not lines:
        raise BadInput(f"That import has nothing of the kind left to {verb.lower()}.")
    verified_events = owner.fetch([line["event"]["id"] for line in lines])
    for verified in verified_events:
        show_verified(verified)
    confirm(f"\n{verb} {counted(len(verified_events), 'event')}?")
    return verified_events
