"""Change the owner's keys, and the devices that are trusted."""

import os
from base64 import b32decode, b32encode
from textwrap import wrap

import click
import msgspec
from blake3 import blake3
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

from muniment.features.custody.packages import Card, read_card
from muniment.features.memory import payloads
from muniment.features.memory.trust import SUCCESSION_LABEL, KeyChange
from muniment.gateway.cli.output import say
from muniment.gateway.cli.owner.deciding import new_passphrase
from muniment.gateway.cli.owner.key_file import adopt_successor, save_key, successor_file
from muniment.gateway.cli.owner.owner_signer import OwnerSigner
from muniment.gateway.cli.owner.session import confirm, own_keys, owner_session
from muniment.shared.actions import Signer, key_id
from muniment.shared.errors import BadInput, Forbidden, NotFound
from muniment.shared.paths import HomePaths

_CODE_BYTES = 20
_LONGEST_NAME = 60
# Base32 has no such digits, so they can only be these letters, misread.
_MISREADINGS = str.maketrans("018", "OIB", "- \t")


def rotate(wants_passphrase: bool) -> None:
    with owner_session() as owner:
        confirm("Replace your owner key? What the old one signed stays valid.")
        _succeed(owner, payloads.KEY_ROTATED, KeyChange(), wants_passphrase)


def recover(wants_passphrase: bool) -> None:
    with owner_session() as session:
        owner = _signer_of_typed_code(session)
        confirm("Retire your owner key and this code, and make new ones?")
        _succeed(owner, payloads.KEY_RECOVERED, KeyChange(recovery_key=_new_code()), wants_passphrase)


def set_recovery_code(replace: bool) -> None:
    with owner_session() as owner:
        if own_keys(owner, "recovery") and not replace:
            raise BadInput("You have a recovery code already. Use --replace, which asks for it.")
        signing = _signer_of_typed_code(owner) if replace else owner
        signing.unlock()
        change_keys(signing, payloads.RECOVERY_SET, KeyChange(recovery_key=_new_code()))
    say("The code is in force. Keep it away from this machine: it can replace your owner key.")


def revoke(named: str, reason: str) -> None:
    with owner_session() as owner:
        for known in owner.call("keys_show")["keys"]:
            if known["id"] == named and known["is_retired"]:
                raise BadInput("That key is retired already, and can sign nothing more. There is nothing to do.")
            if known["id"] == named and not known["device"]:
                raise BadInput("That key is this device's own. Replace it with `muniment keys rotate` or `recover`.")
        name, key = owner.call("keys_find_device", device=named)
        device = bytes.fromhex(key)
        confirm(f"Take nothing more from {name!r} ({key_id(device)}), for good? What is here stays valid.")
        change_keys(owner, payloads.KEY_REVOKED, KeyChange(device=device, reason=reason))
    say("Revoked. Your other devices learn of it with their next import.")


def pair(card_text: str, name: str) -> None:
    card = read_card(card_text)
    if not (0 < len(name) <= _LONGEST_NAME and name.isprintable()):
        raise BadInput(f"A device's name is one line of up to {_LONGEST_NAME} characters. Choose another.")
    with owner_session() as owner:
        known = {bytes.fromhex(key["public_key"]): key for key in owner.call("keys_show")["keys"]}
        if same := known.get(card.device):
            state = "was revoked" if same["is_retired"] else "is paired" if same["device"] else "is this one"
            raise BadInput(f"That device {state}. See `muniment keys show`.")
        say(f"`muniment sync id` on the other device must show {key_id(card.device)}.")
        if earlier := next((known[key] for key in card.former_keys if key in known), None):
            if not any(key["device"] == earlier["device"] != "" and not key["is_retired"] for key in known.values()):
                raise BadInput("That card continues this device, or one that was revoked. See `muniment keys show`.")
            confirm(f"Take this key in place of the one that {earlier['device']!r} had?")
        else:
            confirm("Its owner key, and any device that it pairs with, can then make and erase facts here. Pair?")
        change_keys(owner, payloads.DEVICE_PAIRED, pairing_of(card, name))
    say("Paired." if earlier else "Paired. Do the same on the other device, with this one's card.")


def pairing_of(card: Card, name: str) -> KeyChange:
    return KeyChange(
        card.owner_key, device=card.device, exchange_key=card.exchange_key, name=name, former_keys=card.former_keys
    )


def change_keys(owner: OwnerSigner, event_type: str, change: KeyChange) -> None:
    owner.call("custody_commit", events=[owner.sign(event_type, owner.body(payload=msgspec.to_builtins(change)), [])])


def _succeed(owner: OwnerSigner, event_type: str, change: KeyChange, wants_passphrase: bool) -> None:
    """The new key is on disk before the log names it, and takes the old one's place only afterwards."""
    paths, key = HomePaths.find(), Ed25519PrivateKey.generate()
    successor = Signer(key)
    change.owner_key, change.proof = successor.public_key, successor.sign(SUCCESSION_LABEL + owner.unlock())
    save_key(successor_file(paths, successor.public_key), key, new_passphrase() if wants_passphrase else None)
    change_keys(owner, event_type, change)
    adopt_successor(paths, [successor.public_key])
    say(f"Your owner key is now {key_id(successor.public_key)}. Run `muniment backup-keys FOLDER`.")


def _new_code() -> bytes:
    """Show a code, once, and return its public key."""
    code = os.urandom(_CODE_BYTES)
    say(f"Your new recovery code:\n\n    {'-'.join(wrap(b32encode(code).decode(), 4))}\n")
    confirm("It is never shown again. Have you written it down?")
    return signer_of_code(code).public_key


def _signer_of_typed_code(owner: OwnerSigner) -> OwnerSigner:
    if not (registered := own_keys(owner, "recovery")):
        raise NotFound("This home has no recovery code. Make one with `muniment keys recovery-code`.")
    typed = click.prompt("Recovery code", hide_input=True)
    try:
        signer = signer_of_code(b32decode(typed.upper().translate(_MISREADINGS)))
    except ValueError:
        raise BadInput("A recovery code has 32 letters and digits. Nothing was changed; try again.") from None
    if signer.public_key not in registered:
        raise Forbidden("That is not the recovery code. Nothing was changed; try again.")
    return OwnerSigner(owner.call, lambda: signer)


def signer_of_code(code: bytes) -> Signer:
    seed = blake3(code, derive_key_context="muniment recovery code 1").digest()
    return Signer(Ed25519PrivateKey.from_private_bytes(seed))
