"""The `muniment` command: gathers the subcommands, and turns any refusal into one line and an exit code."""

import os
import sys
from importlib import import_module
from pathlib import Path

import click

from muniment.shared.errors import MunimentError
from muniment.shared.terminal import one_line
from muniment.shared.version import VERSION

_INTERRUPTED = 130


@click.group(context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(VERSION, prog_name="muniment")
def cli() -> None:
    """A signed, encrypted graph of your notes, code and approved facts, served to coding agents over MCP."""


for module in sorted((Path(__file__).parent / "commands").glob("[a-z]*.py")):
    for command in import_module(f"muniment.gateway.cli.commands.{module.stem}").COMMANDS:
        cli.add_command(command)


def main() -> None:
    try:
        sys.exit(cli.main(prog_name="muniment", standalone_mode=False))
    except click.exceptions.NoArgsIsHelpError as error:
        click.echo(error.format_message())
    except click.UsageError as error:
        _fail(f"{error.format_message()} See `{error.ctx.command_path if error.ctx else 'muniment'} --help`.", 1)
    except click.ClickException as error:
        _fail(error.format_message(), 1)
    except click.Abort:
        sys.exit(_INTERRUPTED)
    except MunimentError as error:
        _fail(str(error), error.exit_code)
    except OSError as error:
        _fail(f"{error.strerror}: {error.filename or os.curdir}. Check the path and its permissions.", 1)


def _fail(message: str, exit_code: int) -> None:
    click.echo(f"muniment: {one_line(message)}", err=True)
    sys.exit(exit_code)
