"""Print what the owner asks to read. Nothing here signs, so nothing here needs a terminal."""

from typing import Any

import msgspec

from muniment.features.memory.views import Line, Pending
from muniment.gateway.cli.connection import engine
from muniment.gateway.cli.output import counted, say, say_json
from muniment.gateway.cli.owner.display import show_line, show_lines, show_verified, visible
from muniment.gateway.cli.owner.owner_signer import fetch_verified
from muniment.gateway.cli.owner.session import require_terminal


def show_queue(queue: Any) -> None:
    for item in msgspec.convert(queue["pending"], list[Pending]):
        show_line(item.event)
        show_lines("It would replace:", item.replaces)
        show_lines("It would conflict with:", item.conflicts_with)
    advice = " Decide with `muniment memory review`." if queue["total"] else ""
    say(f"{counted(queue['total'], 'proposal')} pending.{advice}")


def show_events(lines: Any) -> None:
    for line in msgspec.convert(lines, list[Line]):
        show_line(line)
    if not lines:
        say("No events.")


def show_conflicts(groups: Any) -> None:
    for group in groups:
        show_events(group)
        say()
    advice = " Keep one of each with `muniment memory resolve ID`." if groups else ""
    say(f"{counted(len(groups), 'conflict')}.{advice}")


def show_hits(hits: Any) -> None:
    for hit in hits:
        say(visible(f"{hit['source'][-8:]}  {hit['type']}  {hit['subject']}{'  (in conflict)' * ('conflict' in hit)}"))
        say(f"    {visible(hit['snippet'])}")
    if not hits:
        say("No fact has all of those words.")


def show_audit(rows: Any) -> None:
    for row in rows:
        details = [row.get("rule"), row.get("type"), row.get("event")]
        say(visible(f"{row['ts']}  {row['outcome']:<9}  {row['actor']}  {'  '.join(filter(None, details))}"))


def show_claims(claims: Any) -> None:
    for claim in claims:
        show_line(msgspec.convert(claim["event"], Line))
        for evidence in claim["evidence"]:
            finding = evidence["problem"] or f"has {evidence['shared_words_percent']}% of the claim's words"
            say(visible(f"  cites {evidence['source']}: {finding}"))
            if evidence["excerpt"]:
                say(f"    {visible(evidence['excerpt'])}")
    advice = " Judge with `muniment memory review-verdict ID supported|unsupported`." if claims else ""
    say(f"{counted(len(claims), 'claim')} to check.{advice}")


def show_event(id: str, tree: bool, reveal: bool, as_json: bool) -> None:
    if reveal:
        require_terminal()
    with engine() as client:
        [verified] = fetch_verified(client.call, [id])
        related = client.call("memory_related", name=id) if tree else []
    if as_json:
        payload = verified.content and (verified.content.payload if reveal else verified.content.public_payload)
        return say_json({**msgspec.to_builtins(verified.details.event), "payload": payload, "related": related})
    show_verified(verified, reveal)
    return show_lines("Its history:", msgspec.convert(related, list[Line]))
