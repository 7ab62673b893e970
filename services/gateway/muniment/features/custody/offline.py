"""Check a receipt, or the digest of a code map, with nothing but the file. docs/custody.md has the same recipes."""

from typing import Any, NamedTuple

import msgspec
from blake3 import blake3
from msgspec.structs import replace

from muniment.features.code.code_map import SIGNATURE_LABEL
from muniment.features.custody.receipts import ActionRecord, record_of, record_of_change
from muniment.shared.actions import Action, is_signed, open_action
from muniment.shared.errors import BadInput, VerificationError


class Finding(NamedTuple):
    signer: bytes
    statement: str


def check_document(text: str) -> Finding:
    """A receipt, or the pages of a `code_map`: one, a list of them, or one on each line."""
    try:
        try:
            document = msgspec.json.decode(text)
        except msgspec.DecodeError:
            document = msgspec.json.Decoder().decode_lines(text)
        pages = document if isinstance(document, list) else [document]
        if "digest" in pages[0]["verification"]:
            return _check_map(pages)
        return _check_receipt(msgspec.convert(document, ActionRecord))
    except (ValueError, LookupError, TypeError, RecursionError):
        raise BadInput("That is neither a receipt nor a code map. Save one with `muniment receipt HASH`.") from None


def _check_receipt(receipt: ActionRecord) -> Finding:
    assert receipt.verification
    proof, key = receipt.verification, bytes.fromhex(receipt.verification.public_key)
    action = Action(bytes.fromhex(proof.canonical), bytes.fromhex(proof.signature))
    header = open_action(action, {action.claimed.author})
    if proof.body:
        signed = record_of_change(action, bytes.fromhex(proof.body), with_proof=False)
        what = signed.payload_summary + (f", whose BLAKE3 was {signed.content_hash}" if signed.content_hash else "")
    else:
        signed = record_of(action, receipt.payload_summary, None, with_proof=False)
        what = f"{header.kind}, whose body the receipt does not hold"
    if header.author != key or replace(receipt, verification=None) != signed:
        raise VerificationError("The receipt says something other than what was signed. Do not rely on it.")
    return Finding(key, f"Action {signed.hash} of {signed.timestamp} is as it was signed: {what}.")


def _check_map(pages: list[Any]) -> Finding:
    proof = pages[0]["verification"]
    key, digest = bytes.fromhex(proof["public_key"]), bytes.fromhex(proof["digest"])
    signed = SIGNATURE_LABEL + digest + bytes.fromhex(proof["dag_tip"] or "")
    if not is_signed(key, bytes.fromhex(proof["signature"]), signed):
        raise VerificationError("The map's digest does not match its signature. Do not rely on it.")
    if pages[-1]["cursor"]:
        raise BadInput("The map goes on after this page. Add the others to the file, following each `cursor`.")
    symbols = sorted(symbol["id"] for page in pages for symbol in page["symbols"])
    edges = sorted({f"{e['from']}\t{e['predicate']}\t{e['to']}" for page in pages for e in page["edges"]})
    if blake3("".join(f"{line}\n" for line in symbols + edges).encode()).digest() != digest:
        raise VerificationError("The symbols and edges are not the ones that were signed. Do not rely on them.")
    return Finding(key, f"The map of {len(symbols):,} symbols and {len(edges):,} edges is as it was signed.")
