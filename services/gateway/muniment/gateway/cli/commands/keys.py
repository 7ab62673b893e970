"""Commands for the owner's key and the engine's."""

import click

from muniment.gateway.cli.connection import engine
from muniment.gateway.cli.options import json_option, yes_option
from muniment.gateway.cli.output import say, say_json
from muniment.shared.terminal import one_line

no_passphrase_option = click.option(
    "--no-passphrase", is_flag=True, help="Leave the key unlocked: any program of yours can then approve."
)


@click.group()
def keys() -> None:
    """Manage the key that signs your decisions, and the key that seals the database."""


@keys.command("init-user")
@no_passphrase_option
def init_user(no_passphrase: bool) -> None:
    """Make your owner key, and pin it. Needs a terminal."""
    from muniment.gateway.cli.owner import deciding

    deciding.init_user(wants_passphrase=not no_passphrase)


@keys.command()
@json_option
def show(as_json: bool) -> None:
    """List the public keys that this home trusts, or once did."""
    with engine() as client:
        listing = client.call("keys_show")
    if as_json:
        return say_json(listing)
    for key in listing["keys"]:
        state = "retired" if key["is_retired"] else "in force"
        say(f"{key['id']}  {key['role']:8}  {state:8}  {one_line(key['device']) or 'this device'}")
    wrapping = "wrapped by a passphrase" if listing["is_wrapped"] else "not wrapped"
    return say(f"The sealing key is in generation {listing['sealing_generation']}, and is {wrapping}.")


@keys.command()
@no_passphrase_option
def rotate(no_passphrase: bool) -> None:
    """Replace your owner key. What the old one signed stays valid. Needs a terminal."""
    from muniment.gateway.cli.owner import keying

    keying.rotate(wants_passphrase=not no_passphrase)


@keys.command()
@click.argument("device")
@click.option("--reason", default="", help="Kept with the revocation.")
def revoke(device: str, reason: str) -> None:
    """Stop trusting a paired device, given its name or the id of one of its keys. Needs a terminal."""
    from muniment.gateway.cli.owner import keying

    keying.revoke(device, reason)


@keys.command("recovery-code")
@click.option("--replace", is_flag=True, help="Replace the code that you have. This asks for it.")
def recovery_code(replace: bool) -> None:
    """Make a code that can replace a lost or stolen owner key. Needs a terminal."""
    from muniment.gateway.cli.owner import keying

    keying.set_recovery_code(replace)


@keys.command()
@no_passphrase_option
def recover(no_passphrase: bool) -> None:
    """Replace your owner key, given the recovery code. Needs a terminal."""
    from muniment.gateway.cli.owner import keying

    keying.recover(wants_passphrase=not no_passphrase)


@keys.command("rotate-sealing")
@yes_option
def rotate_sealing(yes: bool) -> None:
    """Seal the database with a new key, and destroy the old one."""
    from muniment.gateway.cli.owner.session import ask_consent

    with engine() as client:
        question = "Earlier backups of the data will then open only with earlier backups of the keys. Rotate?"
        consent = ask_consent(client, question, yes, "keys_rotate_sealing")
        generation = client.call("keys_rotate_sealing", consent=consent)
    say(f"The sealing key is now in generation {generation}. Take a new backup, with --keys.")


@keys.command("rotate-engine")
@yes_option
def rotate_engine(yes: bool) -> None:
    """Replace the key that signs receipts, with the sealing and wrapping keys. Earlier receipts stay valid."""
    from muniment.gateway.cli.owner.session import ask_consent

    with engine() as client:
        question = "You will need all three backups anew, and each paired device must be given a new card. Rotate?"
        [key] = client.call("keys_rotate_engine", consent=ask_consent(client, question, yes, "keys_rotate_engine"))
    say(f"The engine key is now {key}. Take a new backup, with --keys and --kek.")
    say("On each paired device, run `muniment sync pair` again with the card from `muniment sync id` here.")


@keys.command()
@yes_option
def wrap(yes: bool) -> None:
    """Lock the engine's keys with the passphrase in MUNIMENT_KEY_PASSPHRASE, or in the file `key_passphrase_file`."""
    _set_wrapping(True, "Without that passphrase, nothing in this home will open again. Wrap?", yes)
    say("Wrapped. Every engine and worker of this home now needs the passphrase.")


@keys.command()
@yes_option
def unwrap(yes: bool) -> None:
    """Store the engine's keys with no passphrase again."""
    _set_wrapping(False, "Only the file's mode will then protect the keys. Unwrap?", yes)
    say("Unwrapped.")


def _set_wrapping(is_wanted: bool, question: str, is_confirmed: bool) -> None:
    from muniment.gateway.cli.owner.session import ask_consent

    with engine() as client:
        consent = ask_consent(client, question, is_confirmed, "keys_wrap", "wrap" if is_wanted else "unwrap")
        client.call("keys_wrap", is_wanted=is_wanted, consent=consent)


COMMANDS = [keys]
