"""The manual is held to the product."""

import re
import shlex
from pathlib import Path

import click
import msgspec
import pytest

from muniment.gateway.cli.main import cli
from muniment.gateway.clients.catalog import CLIENTS
from muniment.shared.settings import Settings
from scripts.write_reference import pages

TOP = Path(__file__).parents[2]
PAGES = [*TOP.glob("*.md"), *TOP.glob("docs/*.md"), TOP / "examples/README.md", *TOP.glob("services/**/SKILL.md")]
WRITTEN = [page for page in sorted(PAGES) if page.name != "commands.md"]
SOURCES = [*TOP.glob("services/**/*.py"), *TOP.glob("services/**/*.js"), *TOP.glob("shared/**/*.py")]
_START = r"(?:(?:bin/|\S*uvx? (?:run )?)?muniment|docker compose run --rm cli)"
_WHOLE_LINE = re.compile(rf"^[ \t]*(?:\$ |-? ?run: )?(?:[A-Z_]+=\S+ )*{_START} (.+)", re.MULTILINE)
_IN_PROSE = re.compile(rf"`{_START} ([^`]+)`")


def words_of(line):
    """Up to a comment, a pipe or a redirection."""
    lexer = shlex.shlex(re.sub(r"\$\{\{.*?\}\}", "VALUE", line), posix=True, punctuation_chars=True)
    lexer.whitespace_split = True
    words = list(lexer)
    return words[: next((at for at, word in enumerate(words) if word[:1] in set("|&;<>")), len(words))]


def problem_with(words, is_whole):
    """Parse as the command line would, and run nothing. Prose may leave arguments out."""
    command, context = cli, click.Context(cli)
    try:
        while isinstance(command, click.Group) and words and not words[0].startswith("-"):
            if not words[0].islower():
                return None  # A placeholder.
            _, command, words = command.resolve_command(context, words)
        values, extra, _ = command.make_parser(click.Context(command)).parse_args(list(words))
    except click.UsageError as error:
        return None if isinstance(error, click.BadOptionUsage) and not is_whole else error.format_message()
    for parameter in command.params:
        given = values.get(parameter.name)
        given = [given] if isinstance(given, str) else list(given) if isinstance(given, list | tuple) else []
        choices = parameter.type.choices if isinstance(parameter.type, click.Choice) else None
        if choices and any(value.islower() and value not in choices for value in given):
            return f"{given} is not among {choices}"
        if is_whole and parameter.required and not given and "--help" not in words:
            return f"{parameter.name} is missing"
    return f"{extra} is left over" if extra else None


def problems_in(text, pattern):
    lines = [line for line in pattern.findall(text.replace("\\\n", " ")) if not re.search(r"[\[{]\w|…|\.\.\.$", line)]
    return {line: found for line in lines if (found := problem_with(words_of(line), pattern is _WHOLE_LINE))}


@pytest.mark.parametrize("page", WRITTEN, ids=lambda page: str(page.relative_to(TOP)))
def test_every_command_in_a_page_parses(page):
    assert problems_in(page.read_text(), _WHOLE_LINE) | problems_in(page.read_text(), _IN_PROSE) == {}


def test_every_command_in_a_help_text_or_a_message_parses():
    assert problems_in((TOP / "docs/commands.md").read_text(), _WHOLE_LINE) == {}
    text = re.sub(r'"\n\s*f?"|\\(?=`)', "", "\n".join(file.read_text() for file in SOURCES))
    assert problems_in(text, _IN_PROSE) == {}


@pytest.mark.parametrize("line", ["conect", "up --prot 1", "token create", "token create a --grant all", "find a b"])
def test_a_wrong_command_would_be_noticed(line):
    assert problems_in(f"    muniment {line}", _WHOLE_LINE)


def test_the_reference_pages_are_current():
    stale = [file.name for file, text in pages().items() if file.read_text() != text]
    assert not stale, "Run `python -m scripts.write_reference`."


def test_the_settings_page_gives_every_setting_and_its_default():
    shown = dict(re.findall(r"^\| `(\w+)` \|([^|]*)\|", (TOP / "docs/settings.md").read_text(), re.MULTILINE))
    defaults = msgspec.structs.asdict(Settings())
    assert shown.keys() == defaults.keys()
    del defaults["workers"]  # It depends on the machine.
    assert {name: shown[name].strip().replace(",", "").lower() for name in defaults} == {
        name: str(value).lower() for name, value in defaults.items()
    }


@pytest.mark.parametrize("client", CLIENTS, ids=lambda client: client.id)
def test_the_connecting_page_gives_each_clients_file_and_key(client):
    [row] = re.findall(rf"^\| {client.title} \| `{client.id}` .*", (TOP / "docs/connecting.md").read_text(), re.M)
    assert client.files[0].partition("}")[2] in row and f"`{client.key[0]}`" in row
    assert client.id in cli.get_command(click.Context(cli), "connect").help
