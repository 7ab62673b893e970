import msgspec
import pytest

from muniment.shared.actions import Action, open_action, open_body, salted
from muniment.shared.errors import Forbidden, Unavailable, VerificationError
from muniment.shared.key_material import KEY_FILE
from muniment.shared.keys import Keys


@pytest.fixture
def keys(tmp_path):
    return Keys.create(tmp_path / "keys")


def each_bit_flipped(data):
    for position in range(len(data) * 8):
        damaged = bytearray(data)
        damaged[position // 8] ^= 1 << position % 8
        yield bytes(damaged)


def test_no_flipped_bit_in_an_action_goes_unnoticed(keys):
    body = salted(b"payload")
    action = keys.signer.sign_action("test", b"subject", [], body)
    trusted = {keys.signer.public_key}
    header = open_action(action, trusted)
    assert open_body(header, body) == b"payload"
    for damaged in each_bit_flipped(action.canonical + action.signature):
        with pytest.raises(VerificationError):
            open_action(Action(damaged[:-64], damaged[-64:]), trusted)
    for damaged in each_bit_flipped(body):
        with pytest.raises(VerificationError):
            open_body(header, damaged)


def test_a_stranger_s_signature_is_not_believed(keys, tmp_path):
    action = Keys.create(tmp_path / "other").signer.sign_action("test", b"subject", [], b"")
    with pytest.raises(VerificationError, match="does not trust"):
        open_action(action, {keys.signer.public_key})


def test_the_clock_moves_forward_from_a_parent_in_the_future(keys):
    first = keys.signer.sign_action("test", b"subject", [], b"")
    header = msgspec.structs.replace(first.claimed, clock=first.claimed.clock * 2)
    parent = Action(msgspec.msgpack.encode(header), b"")
    assert keys.signer.sign_action("test", b"subject", [parent], b"").claimed.clock == header.clock + 1


def test_a_sealed_value_opens_only_whole_and_in_its_own_row(keys):
    sealed = keys.seal(b"row 1", b"text")
    assert keys.open(b"row 1", sealed) == b"text"
    with pytest.raises(VerificationError):
        keys.open(b"row 2", sealed)
    for damaged in [*each_bit_flipped(sealed), *(sealed[:length] for length in range(len(sealed)))]:
        with pytest.raises(VerificationError):
            keys.open(b"row 1", damaged)


def test_keys_that_others_can_read_are_refused(keys, tmp_path):
    (tmp_path / "keys" / KEY_FILE).chmod(0o644)
    with pytest.raises(Forbidden, match="chmod"):
        Keys.load(tmp_path / "keys")


def test_missing_keys_are_not_made_anew(tmp_path):
    with pytest.raises(Unavailable, match="missing or damaged"):
        Keys.load(tmp_path)
