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
from muniment.gateway.cli.owner.display import show_body, show_case, show_lines, visible
from muniment.gateway.cli.owner.key_file import key_file, load_key, save_key
from muniment.gateway.cli.owner.pen import Case, Pen
from muniment.gateway.cli.owner.session import ask_passphrase, confirm, owner_session, require_terminal
from muniment.shared.actions import Signer, key_id
from muniment.shared.errors import BadInput, Forbidden, MunimentError, NotFound

_SHORTEST_PASSPHRASE = 8
_VERBS = {payloads.APPROVED: "Approve", payloads.REJECTED: "Reject", payloads.REVERTED: "Revert"}


def init_user(wants_passphrase: bool) -> None:
    require_terminal()
    with engine() as client:
        file, desk = key_file(client.paths), client.call("memory_desk")
        if desk["is_registered"] or (desk["pinned_key"] and not file.exists()):
            raise Forbidden("This home already has an owner key, and only that key can name another.")
        # A key file with no registration was left by a run that was cut short.
        signer = load_key(file, ask_passphrase) if file.exists() else _new_key(file, wants_passphrase)
        Pen(client.call, lambda: signer).register()
    say(f"Registered {key_id(signer.public_key)}. It is in {file}, and `muniment backup-keys` backs it up.")
    say("`muniment keys recovery-code` makes a code that can replace it, should it be lost.")


def add(event_type: str, supersedes: Sequence[str], **fields: Any) -> None:
    with owner_session() as pen:
        _state(pen, event_type, pen.body(vault=pen.desk.vault, **fields), supersedes)


def correct(id: str, correction: dict[str, Any], forced: bool) -> None:
    with owner_session() as pen:
        [case] = pen.cases([id])
        if not case.dossier.event.is_current:
            raise BadInput(f"{case.event.id} is not a current fact. See `muniment memory show {id} --tree`.")
        body = pen.body(subject=case.dossier.event.subject, payload=correction, forced=forced)
        _state(pen, payloads.CORRECTED, body, [case.event.id])


def decide(event_type: str, ids: Sequence[str], reason: str | None, replaces_rivals: bool = False) -> None:
    with owner_session() as pen:
        cases = pen.cases(ids)
        pen.call("memory_check_decision", type=event_type, ids=[case.event.id for case in cases])
        for case in cases:
            show_case(case)
            if event_type == payloads.REVERTED and case.dossier.event.is_current:
                earlier = (parent.dossier.event for parent in pen.cases(case.dossier.event.parents))
                show_lines("Reverting brings back:", (line for line in earlier if line.status is Status.ACTIVE))
        instead = ", in place of any rivals" if replaces_rivals else ""
        confirm(f"\n{_VERBS[event_type]} {counted(len(cases), 'event')}{instead}?")
        pen.decide(event_type, cases, reason=reason)
        say("Signed.")
        if event_type == payloads.APPROVED:
            for case in cases:
                _deal_with_conflict(pen, case, replaces_rivals)


def resolve(id: str, reason: str | None) -> None:
    with owner_session() as pen:
        [case] = pen.cases([id])
        if not case.dossier.event.is_in_conflict:
            raise BadInput(f"{case.event.id} is in no conflict. See `muniment memory conflicts`.")
        show_case(case)
        confirm("\nKeep this one in place of the others?")
        say(f"Signed {_keep(pen, case, reason).id}.")


def review() -> None:
    with owner_session() as pen:
        queue = pen.call("memory_pending", limit=10_000)
        for number, item in enumerate(queue["pending"], 1):
            [case] = pen.cases([item["event"]["id"]])  # Read afresh: the last answer may have changed its effect.
            if case.dossier.event.status is Status.PROPOSED and not case.dossier.event.superseded_by:
                say(f"\nProposal {number:,} of {queue['total']:,}")
                show_case(case)
                if not _review_one(pen, case):
                    break
        say(f"\nStill pending: {pen.call('memory_pending', limit=1)['total']:,}.")


def approve_import(import_id: str, owner_lines: str | None) -> None:
    with owner_session() as pen:
        lines = pen.call("memory_import_events", name=import_id)
        waiting = [line for line in lines if line["event"]["status"] == Status.PROPOSED]
        if owner_lines:
            known = {line["block_id"] for line in waiting if line["block_id"]}
            chosen = known if owner_lines == "all" else set(owner_lines.replace(",", " ").split())
            if unknown := chosen - known:
                raise NotFound(f"{min(unknown)} is not a line of yours that awaits approval. See the import's report.")
            waiting = [line for line in waiting if line["block_id"] in chosen]
        cases = _confirm_import(pen, waiting, "Approve")
        blocks = [line["block_id"] for line in waiting if line["block_id"]]
        pen.decide(payloads.BATCH_APPROVED, cases, import_id=import_id, confirmed_block_ids=blocks)
        say("Signed.")


def revert_import(import_id: str, reason: str | None) -> None:
    with owner_session() as pen:
        lines = pen.call("memory_import_events", name=import_id)
        live = [line for line in lines if line["event"]["status"] in (Status.PROPOSED, Status.ACTIVE)]
        pen.decide(payloads.REVERTED, _confirm_import(pen, live, "Revert"), import_id=import_id, reason=reason)
        say("Signed.")


def give_verdict(id: str, verdict: str) -> None:
    with owner_session() as pen:
        [case] = pen.cases([id])
        show_case(case)
        confirm(f"\nRecord that its claim is {verdict} by what it cites?")
        pen.decide(payloads.ATTESTED, [case], target_event_ids=[case.event.id], statement=verdict)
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


def _state(pen: Pen, event_type: str, body: Body, supersedes: Sequence[str]) -> None:
    prepared = msgspec.convert(pen.call("memory_prepare", type=event_type, body=body, supersedes=supersedes), Prepared)
    if prepared.duplicate_of:
        return say(f"That is already {prepared.duplicate_of}.")
    parents = pen.cases(prepared.parents)
    say(visible(event_type))
    show_body(body)
    replaced = {line.id: line for line in [*(parent.dossier.event for parent in parents), *prepared.replaces]}
    show_lines("It would replace:", replaced.values())
    show_lines("It would conflict with:", prepared.conflicts_with)
    confirm("\nSign it?")
    line = pen.write(event_type, body, parents)
    say(f"Signed {line.id}.")
    return _warn_of_conflict(line)


def _review_one(pen: Pen, case: Case) -> bool:
    """Return whether to go on."""
    choices = {"a": "approve", "r": "reject", "s": "skip", "q": "quit"}
    if case.dossier.conflicts_with:
        choices = {"i": "approve instead of the others"} | choices
    menu = ", ".join(f"{letter} = {meaning}" for letter, meaning in choices.items())
    answer = click.prompt(f"\n{menu}", type=click.Choice(list(choices)), default="s", show_choices=False)
    try:
        if answer in "ai":
            pen.decide(payloads.APPROVED, [case])
            _deal_with_conflict(pen, case, replaces_rivals=answer == "i")
        elif answer == "r":
            pen.decide(payloads.REJECTED, [case], reason=click.prompt("Reason", default="", show_default=False))
    except Forbidden:
        raise
    except MunimentError as error:
        tell(str(error))
        return _review_one(pen, case)
    return bool(answer != "q")


def _deal_with_conflict(pen: Pen, shown: Case, replaces_rivals: bool) -> None:
    """Only rivals that the owner has been shown are replaced."""
    [approved] = pen.cases([shown.event.id])
    rivals = {line.id for line in approved.dossier.conflicts_with}
    if replaces_rivals and rivals and rivals <= {line.id for line in shown.dossier.conflicts_with}:
        _keep(pen, approved, None)
    else:
        _warn_of_conflict(approved.dossier.event)


def _keep(pen: Pen, chosen: Case, reason: str | None) -> Line:
    rivals = pen.cases([line.id for line in chosen.dossier.conflicts_with])
    return pen.decide(payloads.RESOLVED, [chosen, *rivals], chosen=chosen.event.id, reason=reason)


def _warn_of_conflict(line: Line) -> None:
    if line.is_in_conflict:
        say(f"{line.id[-8:]} is in conflict with another fact. Keep it with `muniment memory resolve {line.id[-8:]}`.")


def _confirm_import(pen: Pen, lines: list[Any], verb: str) -> list[Case]:
    if not lines:
        raise BadInput(f"That import has nothing of the kind left to {verb.lower()}.")
    cases = pen.cases([line["event"]["id"] for line in lines])
    for case in cases:
        show_case(case)
    confirm(f"\n{verb} {counted(len(cases), 'event')}?")
    return cases
