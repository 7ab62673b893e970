"""Shell completion."""

import click
from click.shell_completion import get_completion_class

from muniment.gateway.cli.output import say


@click.command()
@click.argument("shell", type=click.Choice(["bash", "zsh", "fish"]))
@click.pass_context
def completion(context: click.Context, shell: str) -> None:
    """Print the script that completes commands in a shell.

    \b
    eval "$(muniment completion bash)"    # in ~/.bashrc
    eval "$(muniment completion zsh)"     # in ~/.zshrc
    muniment completion fish | source     # in ~/.config/fish/config.fish
    """
    completer = get_completion_class(shell)
    assert completer
    say(completer(context.find_root().command, {}, "muniment", "_MUNIMENT_COMPLETE").source())


COMMANDS = [completion]
