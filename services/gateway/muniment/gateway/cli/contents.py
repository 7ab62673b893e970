"""The table of contents of the command line: each command's place in the help, and the module that defines it.

Start-up is paid on every run, so only the module of the command that runs is loaded.
"""

import inspect
from importlib import import_module

import click

SECTIONS: dict[str, dict[str, str]] = {
    "Get started": {
        "up": "indexing",
        "connect": "clients",
        "open": "browser",
        "status": "indexing",
    },
    "Notes and code": {
        "explore": "explore",
        "ask": "ask",
        "find": "code",
        "impact": "code",
        "routes": "routes",
        "history": "history",
        "review": "review",
        "unused": "unused",
        "drift": "drift",
        "map": "notes",
        "board": "board",
    },
    "Approved memory": {
        "memory": "memory",
        "pack": "packs",
    },
    "Vaults": {
        "index": "indexing",
        "init": "vaults",
        "source": "sources",
        "why": "sources",
        "coverage": "history",
        "vault": "vaults",
    },
    "Agents": {
        "disconnect": "clients",
        "service": "service",
        "skill": "skill",
        "token": "tokens",
        "mcp": "mcp",
    },
    "Custody": {
        "doctor": "verify",
        "verify": "verify",
        "receipt": "receipt",
        "keys": "keys",
        "erase": "erase",
        "backup": "backup",
        "restore": "backup",
        "sync": "sync",
        "store": "store",
    },
    "Scripts and shells": {
        "call": "call",
        "export": "code",
        "completion": "completion",
    },
}
SHORTCUTS = {
    **dict.fromkeys(["export-context", "import-update", "import-markdown", "import-approve", "revert-import"], "packs"),
    **dict.fromkeys(["redact", "shred", "forget"], "erase"),
    **dict.fromkeys(["backup-keys", "backup-kek"], "backup"),
    **dict.fromkeys(["rebuild", "gc", "migrate"], "store"),
}
"""Commands that work at the top, where the help leaves them out. Each is also a part or an option of a listed one."""

_MODULES = {name: module for section in (*SECTIONS.values(), SHORTCUTS) for name, module in section.items()}


class Contents(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return [name for section in SECTIONS.values() for name in section]

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return load_command(cmd_name) if cmd_name in _MODULES else None

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        if args[0] not in _MODULES and not ctx.resilient_parsing:
            from difflib import get_close_matches

            guesses = "".join(f" Did you mean {name}?" for name in get_close_matches(args[0], _MODULES, n=1))
            ctx.fail(f"No such command {args[0]!r}.{guesses}")
        return super().resolve_command(ctx, args)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        width = max(map(len, self.list_commands(ctx)))
        for heading, names in SECTIONS.items():
            with formatter.section(heading):
                formatter.write_dl([(name.ljust(width), load_command(name).short_help or "") for name in names])


def load_command(name: str) -> click.Command:
    commands: list[click.Command] = import_module(f"muniment.gateway.cli.commands.{_MODULES[name]}").COMMANDS
    [command] = [command for command in commands if command.name == name]
    _summarise(command)
    return command


def _summarise(command: click.Command) -> None:
    """Left to itself, click cuts a summary off at the end of the line."""
    paragraph = " ".join(inspect.cleandoc(command.help or "").partition("\n\n")[0].split())
    command.short_help = paragraph.partition(". ")[0].removesuffix(".") + "."
    if isinstance(command, click.Group):
        for subcommand in command.commands.values():
            _summarise(subcommand)
