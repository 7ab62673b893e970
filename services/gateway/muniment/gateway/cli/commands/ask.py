"""Ask the vault a question."""

import textwrap
from pathlib import Path
from typing import Any

import click

from muniment.gateway.cli.connection import current_vault
from muniment.gateway.cli.options import COUNT, json_option, path_from_here, vault_option
from muniment.gateway.cli.output import cited, say, say_json
from muniment.shared.terminal import one_line

_SHOWN_LINES = 12
_OPERATIONS = {None: "ask", True: "code_ask", False: "aingle_ground"}


@click.command()
@click.argument("question", nargs=-1)
@click.option("--code/--notes", "in_code", default=None, help="Where to look. By default in both.")
@click.option("-k", type=COUNT, default=4, show_default=True, help="How many passages to show.")
@click.option("--folder", metavar="FOLDER", default="", help="Only files under this folder.")
@click.option("--tag", help="Only notes with this tag.")
@click.option("--property", "properties", multiple=True, metavar="NAME=VALUE", help="Only notes with this property.")
@click.option("--since", metavar="DATE", help="Only notes dated then or later: 2026-03-01, March 2026, last week.")
@click.option("--until", metavar="DATE", help="Only notes dated then or earlier.")
@click.option("--source", "source_id", metavar="NAME", help="Only this root, as `muniment source list` names it.")
@vault_option
@json_option
def ask(
    question: tuple[str, ...],
    in_code: bool | None,
    folder: str,
    properties: tuple[str, ...],
    vault: Path | None,
    as_json: bool,
    **options: Any,
) -> None:
    """Show the passages that answer a question, and how sure that is. With filters alone, list the notes."""
    wanted = dict(each.partition("=")[::2] for each in properties)
    arguments = {
        "question": " ".join(question),
        "folder": path_from_here(folder, vault),
        "properties": wanted,
        **options,
    }
    with current_vault(vault) as client:
        answer = client.call(_OPERATIONS[in_code], **arguments)
    say_json(answer) if as_json else _show(answer)


def _show(answer: Any, lead: str = "") -> None:
    say(lead + answer["groundedness"].capitalize())
    if found := answer.get("answer"):
        say(one_line(f"  “{' '.join(found['text'].split())}”  {cited(found, found['line'])}"))
    for gap in answer["gaps"]:
        say(one_line(f"  {gap}"))
    for passage in answer["answer_context"] if answer["answerable"] else ():
        symbol = (passage.get("symbol") or "").rpartition("#")[2]
        properties = [f"{name}: {', '.join(values)}" for name, values in passage.get("properties", {}).items()]
        where = ", ".join(filter(None, (passage.get("part"), symbol, passage.get("date"), *properties)))
        say("\n" + one_line(f"{cited(passage, passage['lines'])}  {where}").rstrip())
        lines = textwrap.dedent(passage["text"]).splitlines()
        # The bar keeps a passage from passing for a citation or a verdict.
        for line in lines[:_SHOWN_LINES] + ["…"] * (len(lines) > _SHOWN_LINES):
            say(f"  │ {line}")
        for decision in passage.get("decisions", ()):
            say(one_line(f"  See {cited(decision, decision['lines'])}  {decision['title']}"))
    if other := answer.get("also"):
        say("")
        _show(other, "Also found: ")


COMMANDS = [ask]
