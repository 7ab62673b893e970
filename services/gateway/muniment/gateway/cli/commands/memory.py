"""Commands that read approved memory and decide on it. They need no vault.

Each imports its work when it runs, since that loads the cryptography which other commands have no use for.
"""

from typing import Any

import click
import msgspec

from muniment.gateway.cli.commands import packs
from muniment.gateway.cli.connection import engine
from muniment.gateway.cli.options import COUNT, Number, json_option, reason_option
from muniment.gateway.cli.output import counted, say, say_json
from muniment.shared.errors import BadInput

force_option = click.option("--force", is_flag=True, help="Override the check for secrets. This is audited.")
ids_argument = click.argument("ids", nargs=-1, required=True)
limit_option = click.option("--limit", type=COUNT, default=50, show_default=True, help="How many to list.")


@click.group(commands=packs.MEMORY_COMMANDS)
def memory() -> None:
    """Read approved memory, and decide on what agents propose. An ID may be its last 6 or more characters."""


@memory.command()
@click.argument("event_type", metavar="TYPE")
@click.argument("subject")
@click.option("--text", help="The fact, in words.")
@click.option("--payload", metavar="JSON", default="{}", help="Its fields.")
@click.option("--key", default="", help="Which preference, decision, goal or project of the subject.")
@click.option("--supersedes", metavar="ID", multiple=True, help="A fact that it replaces.")
@click.option("--sensitive", metavar="FIELDS", default="", help="Keep these fields from agents and from search.")
@click.option("--idempotency-key", default="", help="Makes running this twice harmless.")
@force_option
def add(
    event_type: str, text: str | None, payload: str, supersedes: list[str], sensitive: str, force: bool, **fields: str
) -> None:
    """Write a fact of your own. Needs a terminal.

    TYPE is one such as note.added, decision.made or preference.set. SUBJECT is what it is about, with no spaces.

    \b
    muniment memory add preference.set user:ada --key language --text English
    """
    from muniment.gateway.cli.owner import deciding

    given = _parse_json(payload, dict[str, Any], "--payload") | ({} if text is None else {"text": text})
    hidden = sensitive.replace(",", " ").split()
    deciding.add(event_type, supersedes, payload=given, sensitive=hidden, forced=force, **fields)


@memory.command()
def review() -> None:
    """Go through the pending proposals, each beside what it would replace. Needs a terminal."""
    from muniment.gateway.cli.owner import deciding

    deciding.review()


@memory.command()
@ids_argument
@reason_option
@click.option("--replace", is_flag=True, help="Keep it in place of the facts that it would conflict with.")
def approve(ids: list[str], reason: str | None, replace: bool) -> None:
    """Make proposals facts. Needs a terminal."""
    from muniment.gateway.cli.owner import deciding

    deciding.decide("event.approved", ids, reason, replace)


@memory.command()
@ids_argument
@reason_option
def reject(ids: list[str], reason: str | None) -> None:
    """Turn proposals down. Needs a terminal."""
    from muniment.gateway.cli.owner import deciding

    deciding.decide("event.rejected", ids, reason)


@memory.command()
@ids_argument
@reason_option
def revert(ids: list[str], reason: str | None) -> None:
    """Withdraw facts, which brings back what they replaced. Needs a terminal."""
    from muniment.gateway.cli.owner import deciding

    deciding.decide("event.reverted", ids, reason)


@memory.command()
@click.argument("id")
@click.option("--field", required=True, help="Its name, such as text.")
@click.option("--value", required=True, help="The new value, as text.")
@click.option("--json-value", is_flag=True, help="Read the value as JSON. null removes the field.")
@reason_option
@force_option
def correct(id: str, field: str, value: str, json_value: bool, reason: str | None, force: bool) -> None:
    """Change one field of a fact. Needs a terminal."""
    from muniment.gateway.cli.owner import deciding

    correction = {"field": field, "new_value": _parse_json(value, Any, "--value") if json_value else value}
    deciding.correct(id, correction | ({"reason": reason} if reason else {}), force)


@memory.command()
@click.argument("id")
@reason_option
def resolve(id: str, reason: str | None) -> None:
    """End a conflict by keeping this fact. Needs a terminal."""
    from muniment.gateway.cli.owner import deciding

    deciding.resolve(id, reason)


@memory.command()
@limit_option
@json_option
def pending(limit: int, as_json: bool) -> None:
    """List the proposals that await you."""
    from muniment.gateway.cli.owner.reading import show_queue

    (say_json if as_json else show_queue)(_call("memory_pending", limit=limit))


@memory.command()
@json_option
def conflicts(as_json: bool) -> None:
    """List the facts that contradict one another."""
    from muniment.gateway.cli.owner.reading import show_conflicts

    (say_json if as_json else show_conflicts)(_call("memory_conflicts"))


@memory.command()
@click.argument("words", nargs=-1, required=True)
@click.option("--type", help="Such as decision.made, or decision.")
@click.option("--subject", help="Only the facts about this, such as project:atlas.")
@click.option("--limit", type=Number(1, 25), default=8, show_default=True, help="How many to list.")
@json_option
def search(words: list[str], as_json: bool, **filters: Any) -> None:
    """Find the facts that have all these words, whatever their case and accents."""
    from muniment.gateway.cli.owner.reading import show_hits

    (say_json if as_json else show_hits)(_call("search", query=" ".join(words), **filters))


@memory.command()
@click.argument("subject")
@json_option
def history(subject: str, as_json: bool) -> None:
    """List every event on a subject, and the decisions on them."""
    from muniment.gateway.cli.owner.reading import show_events

    (say_json if as_json else show_events)(_call("memory_history", name=subject))


@memory.command()
@click.argument("id")
@click.option("--tree", is_flag=True, help="With all that it replaced or was replaced by.")
@click.option("--reveal", is_flag=True, help="Print its sensitive fields too. Needs a terminal.")
@json_option
def show(id: str, tree: bool, reveal: bool, as_json: bool) -> None:
    """Show one event, from its signed bytes."""
    from muniment.gateway.cli.owner.reading import show_event

    show_event(id, tree, reveal, as_json)


@memory.command()
@limit_option
@json_option
def audit(limit: int, as_json: bool) -> None:
    """List who tried to write, and what came of it, newest first."""
    from muniment.gateway.cli.owner.reading import show_audit

    (say_json if as_json else show_audit)(_call("memory_audit", limit=limit))


@memory.command()
def verify() -> None:
    """Check the memory alone, with no vault. Exits 2 if anything is wrong."""
    say(f"Verified {counted(_call('memory_verify'), 'memory event')}.")


@memory.command("review-enqueue")
@click.option("--sample-pct", type=Number(1, 100), default=10, show_default=True, help="The share to draw, in percent.")
def review_enqueue(sample_pct: int) -> None:
    """Draw a sample of the proposals that cite something, to check their citations."""
    count = _call("memory_citations_enqueue", percent=sample_pct)
    say(f"Queued {counted(count, 'claim')}. See `muniment memory review-queue`.")


@memory.command("review-queue")
@json_option
def review_queue(as_json: bool) -> None:
    """Show each sampled claim beside what it cites."""
    from muniment.gateway.cli.owner.reading import show_claims

    (say_json if as_json else show_claims)(_call("memory_citations"))


@memory.command("review-verdict")
@click.argument("id")
@click.argument("verdict", type=click.Choice(["supported", "unsupported"]))
def review_verdict(id: str, verdict: str) -> None:
    """Record whether a claim's citations support it. Needs a terminal."""
    from muniment.gateway.cli.owner import deciding

    deciding.give_verdict(id, verdict)


def _call(operation: str, **arguments: Any) -> Any:
    with engine() as client:
        return client.call(operation, **arguments)


def _parse_json(text: str, kind: Any, option: str) -> Any:
    try:
        return msgspec.json.decode(text, type=kind)
    except (ValueError, RecursionError) as error:
        raise BadInput(f"""{option} must be JSON, such as '{{"value": "English"}}': {error}.""") from None


COMMANDS = [memory]
