"""Commands for the owner's key."""

import click


@click.group()
def keys() -> None:
    """Make and manage the key that signs your decisions."""


@keys.command("init-user")
@click.option("--no-passphrase", is_flag=True, help="Leave the key unlocked: any program of yours can then approve.")
def init_user(no_passphrase: bool) -> None:
    """Make your owner key, and pin it. Needs a terminal."""
    from muniment.gateway.cli.owner import deciding

    deciding.init_user(wants_passphrase=not no_passphrase)


COMMANDS = [keys]
