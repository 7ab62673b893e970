"""A device that erases, changes keys and syncs as the command line does, and the tools of someone with a copy."""

from base64 import b64decode
from contextlib import suppress

import msgspec
import zstandard
from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey
from cryptography.hazmat.primitives.ciphers.aead import AESGCM

from muniment.features.custody.consent_statement import consent_statement
from muniment.features.custody.owner_operations import ErasurePlan
from muniment.features.custody.packages import read_card, seal_package
from muniment.features.memory.memory import Memory
from muniment.features.memory.trust import SUCCESSION_LABEL, KeyChange
from muniment.gateway.cli.owner.erasing import erase
from muniment.gateway.cli.owner.keying import change_keys, pairing_of
from muniment.gateway.cli.owner.owner_signer import OwnerSigner
from muniment.graph.custody.tables import all_tables
from muniment.graph.memory.keyring import Keyring
from muniment.graph.memory.store import Envelope
from muniment.graph.outlines import apply_difference
from muniment.graph.sealed import label_of
from muniment.shared.actions import Signer
from muniment.shared.errors import VerificationError
from muniment.shared.keys import Keys
from tests.support.memory import LocalMemory


def new_signer():
    return Signer(Ed25519PrivateKey.generate())


def redact(owner, *ids, **doomed):
    erase(owner.signing, msgspec.convert(owner.call("erasure_plan", ids=ids, **doomed), ErasurePlan).targets)


def rotate_owner_key(owner, key=None):
    successor = Signer(key) if key else new_signer()
    proof = successor.sign(SUCCESSION_LABEL + owner.signer.public_key)
    change_keys(owner.signing, "key.rotated", KeyChange(successor.public_key, proof))
    owner.signer, owner.signing = successor, OwnerSigner(owner.call, lambda: successor)


def consent(owner, operation, *targets):
    [challenge] = owner.call("custody_challenge")
    return owner.signer.sign(consent_statement(challenge, operation, targets))


def call_with_consent(client, owner, operation, **arguments):
    """For an operation whose arguments are all that its consent names."""
    arguments = {name: str(value) for name, value in arguments.items()}
    return client.call(operation, **arguments, consent=consent(owner, operation, *arguments.values()))


def trust(owner, other):
    card = read_card(other.call("sync_id")["card"])
    change_keys(owner.signing, "device.paired", pairing_of(card, card.device.hex()[:8]))


def crafted(sender, recipient, *events):
    card = read_card(recipient.call("sync_id")["card"])
    return seal_package(sender.home.keys, card.device, card.exchange_key, [Envelope(*event) for event in events])


class Device(LocalMemory):
    @property
    def key(self):
        return self.home.keys.signer.public_key

    def trust(self, other):
        trust(self.owner, other.owner)

    def pair(self, other):
        self.trust(other)
        other.trust(self)

    def package_for(self, other):
        return b64decode(self.call("sync_export", device=other.key.hex()[:8])["content"])

    def take(self, package):
        merged = self.call("sync_import", content=package)
        self.owner.signing.info.clock = self.call("memory_owner_info")["clock"]
        return merged

    def send(self, other):
        return other.take(self.package_for(other))

    def statuses(self):
        with self.home.service(Memory).held() as state:
            return {record.id: record.status for record in state.records}


def copy_of_database(schema):
    """Every binary value of every table, with its column and its row's id."""
    return [
        (table, column, row.get("id"), value)
        for table in all_tables(schema)
        for row in (dict(zip(table.columns, row, strict=True)) for row in schema.rows(f"SELECT * FROM {table}"))
        for column, value in row.items()
        if isinstance(value, bytes)
    ]


def opened_by(key_folder, copy):
    """By column, all of a copy that the keys in this folder can open, whatever the product would make of it."""
    keys = Keys.load(key_folder)
    keyring, opened = Keyring(key_folder, keys), {}
    bases = {id: value for _, column, id, value in copy if column == "base"}
    copy = sorted(copy, key=lambda cell: cell[2] in bases)  # An outline's base is opened before it.
    for table, column, id, value in (cell for cell in copy if cell[2] is not None):
        with suppress(VerificationError, InvalidTag):
            if str(table) == "memory.bodies" and (key := keyring.key_of(id)):
                plain = AESGCM(key).decrypt(bytes(12), value, id)
            else:
                plain = keys.open(label_of(f"{table.name}.{column}".encode(), id), value)
            if column == "outline" and id in bases:
                plain = apply_difference(opened[str(table), column, bases[id]], plain)
            elif plain.startswith(zstandard.FRAME_HEADER):
                plain = zstandard.decompress(plain)
            opened[str(table), column, id] = plain
    return opened


def can_recover(key_folder, copy, *words):
    return [word for word in words if any(word.encode() in plain for plain in opened_by(key_folder, copy).values())]
