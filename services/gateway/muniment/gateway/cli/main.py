"""The `muniment` command: runs a subcommand, and turns any refusal into one line and an exit code."""

import os
import sys

import click

from muniment.gateway.cli.contents import Contents
from muniment.shared.errors import MunimentError
from muniment.shared.terminal import one_line
from muniment.shared.version import VERSION

_INTERRUPTED = 130
_EXAMPLES = """\b
Examples:
  muniment up                          Index this folder and serve it
  muniment connect                     Set up the agents that are installed
  muniment ask "how do retries work?"  Get cited passages and a verdict
  muniment impact parse_date           See what a change can break
  muniment drift --since origin/main   Fail if this branch outdated a note
"""


@click.group(
    cls=Contents, epilog=_EXAMPLES, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110}
)
@click.version_option(VERSION, prog_name="muniment")
def cli() -> None:
    """A signed, encrypted graph of your notes, code and approved facts, served to coding agents over MCP."""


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
