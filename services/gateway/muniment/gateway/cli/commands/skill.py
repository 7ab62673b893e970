"""The skill that teaches an agent to use Muniment well. It is installed only on request."""

import os
from pathlib import Path

import click

from muniment.gateway.cli.options import PATH
from muniment.gateway.cli.output import say, tell
from muniment.shared.errors import BadInput
from muniment.shared.private_files import replace_file
from muniment.shared.terminal import one_line

SKILL = Path(__file__).parents[1] / "SKILL.md"
_IN_A_SKILLS_FOLDER = "muniment/SKILL.md"

folders_option = click.option(
    "--to", "folders", type=PATH, multiple=True, help="A folder of skills, such as .claude/skills in a project."
)
force_option = click.option("--force", is_flag=True, help="Even if the installed copy differs from this release's.")


@click.group()
def skill() -> None:
    """Teach your agents when to ask, how to cite, and how to write notes."""


@skill.command()
def show() -> None:
    """Print the skill, to read it or to paste it into an agent's rules."""
    say(SKILL.read_text(encoding="utf-8").rstrip())


@skill.command()
@folders_option
@force_option
def install(folders: tuple[Path, ...], force: bool) -> None:
    """Copy the skill to ~/.agents/skills, and to ~/.claude/skills if Claude Code is installed."""
    for file in _files(folders, force):
        file.parent.mkdir(parents=True, exist_ok=True)
        replace_file(file, SKILL.read_bytes())
        tell(one_line(f"Installed {file}."))


@skill.command()
@folders_option
@force_option
def uninstall(folders: tuple[Path, ...], force: bool) -> None:
    """Remove the installed copies of the skill."""
    installed = [file for file in _files(folders, force) if file.exists()]
    for file in installed:
        file.unlink()
        if not any(file.parent.iterdir()):
            file.parent.rmdir()
    tell(one_line(f"Removed {', '.join(map(str, installed))}.") if installed else "The skill is not installed.")


def _files(folders: tuple[Path, ...], force: bool) -> list[Path]:
    files = [folder / _IN_A_SKILLS_FOLDER for folder in folders or _usual_folders()]
    for file in files:
        if not force and file.exists() and file.read_bytes() != SKILL.read_bytes():
            raise BadInput(f"{file} was edited, or is of another release. Pass --force to lose it.")
    return files


def _usual_folders() -> list[Path]:
    from muniment.gateway.clients.catalog import CLIENTS
    from muniment.gateway.clients.machine import Machine

    machine = Machine(os.environ)
    own = [client.skills for client in CLIENTS if client.skills and machine.has(client)]
    return [machine.path(pattern) for pattern in ("{home}/.agents/skills", *own)]


COMMANDS = [skill]
