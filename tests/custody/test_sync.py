import random
from contextlib import suppress
from itertools import permutations

import pytest

from muniment.features.memory.events import sign_event
from muniment.features.memory.trust import KeyChange
from muniment.gateway.cli.owner.keying import change_keys
from muniment.shared.clock import next_clock
from muniment.shared.errors import BadInput, MunimentError, VerificationError
from tests.support.custody import can_recover, copy_of_database, crafted, new_signer, redact, rotate_owner_key

SECRET = "The marmalade is kept behind the boiler."


@pytest.fixture
def pair(make_device):
    desk, laptop = make_device(), make_device()
    desk.pair(laptop)
    return desk, laptop


def test_facts_and_proposals_get_through_once_and_unread_on_the_way(pair):
    desk, laptop = pair
    desk.owner.add("note.added", "user:ada", text=SECRET)
    proposal = desk.propose()
    package = desk.package_for(laptop)
    assert b"marmalade" not in package
    assert [laptop.take(package)["new"] for _ in range(2)] == [4, 0]
    assert (laptop.facts(), laptop.statuses()[proposal]) == ([SECRET], "proposed")


def test_concurrent_edits_become_a_conflict(pair):
    desk, laptop = pair
    desk.owner.add("preference.set", "user:ada", key="editor", value="vim")
    desk.send(laptop)
    desk.owner.add("preference.set", "user:ada", key="editor", value="emacs")
    laptop.owner.add("preference.set", "user:ada", key="editor", value="nano")
    assert (desk.send(laptop)["conflicts"], laptop.send(desk)["conflicts"]) == (1, 1)
    assert desk.facts() == laptop.facts() == ["editor: emacs", "editor: nano"]


def test_an_erasure_travels_and_takes_a_concurrent_correction_with_it(pair):
    desk, laptop = pair
    fact = desk.owner.add("note.added", "user:ada", text=SECRET)
    old_package = desk.package_for(laptop)
    laptop.take(old_package)
    laptop.owner.correct(fact, "text", "The quince is there too.")
    redact(desk.owner, fact)
    laptop.send(desk), desk.send(laptop), laptop.take(old_package)
    for device in pair:
        assert device.facts() == []
        assert not can_recover(
            device.home.paths.keys, copy_of_database(device.home.store.schema), "marmalade", "quince"
        )
        device.call("memory_verify")


def test_erased_content_that_another_device_wrote_by_itself_is_held(pair):
    desk, laptop = pair
    laptop.owner.add("note.added", "topic:jam", text=SECRET)
    redact(desk.owner, desk.owner.add("note.added", "user:ada", text=SECRET))
    [held] = laptop.send(desk)["held"]
    assert ("erased here" in held["reason"], desk.facts()) == (True, [])


def test_an_altered_cut_or_foreign_package_is_refused_whole(pair):
    desk, laptop = pair
    package, before = desk.package_for(laptop), laptop.statuses()
    for position in range(0, len(package), 7):
        for bad in package[:position], package[:position] + bytes([package[position] ^ 1]) + package[position + 1 :]:
            with pytest.raises((BadInput, VerificationError)):
                laptop.take(bad)
    with pytest.raises(BadInput, match="another device"):
        desk.take(package)
    assert (laptop.statuses(), laptop.call("sync_quarantine")) == (before, [])


def test_a_stranger_s_package_waits_in_quarantine_until_it_is_paired(make_device):
    desk, laptop = make_device(), make_device()
    desk.trust(laptop)
    desk.owner.add("note.added", "user:ada", text="Hello.")
    assert (desk.send(laptop)["held_whole"], laptop.facts()) == ("its sender is not paired", [])
    laptop.trust(desk)
    assert ([listed["new"] for listed in laptop.call("sync_quarantine")], laptop.facts()) == ([3], [])
    laptop.call("sync_quarantine", release=True)
    assert (laptop.facts(), laptop.call("sync_quarantine")) == (["Hello."], [])


def test_a_paired_device_cannot_pass_on_more_than_its_keys_allow(pair):
    desk, laptop = pair
    body = desk.owner.signing.body(subject="user:ada", payload={"text": "Trust me."})
    retired = desk.owner.signer
    rotate_owner_key(desk.owner)
    desk.send(laptop)
    tomorrow = next_clock(0) + (86_400_000 << 16)
    attempts = [(desk.home.keys.signer, 0), (new_signer(), 0), (retired, 0), (desk.owner.signer, tomorrow)]
    events = [sign_event(signer, "note.added", body, [], clock) for signer, clock in attempts]
    assert len(laptop.take(crafted(desk, laptop, *events))["held"]) == len(attempts)
    action, _ = sign_event(desk.owner.signer, "note.added", body, [], 0)
    with pytest.raises(VerificationError, match="no trusted erasure"):
        laptop.take(crafted(desk, laptop, (action, None)))
    assert laptop.facts() == []


def test_a_revoked_device_s_earlier_events_stay_and_its_later_ones_are_held(pair):
    desk, laptop = pair
    laptop.owner.add("note.added", "user:ada", text="Before.")
    laptop.send(desk)
    change_keys(desk.owner.signing, "key.revoked", KeyChange(device=laptop.key))
    laptop.owner.add("note.added", "user:ada", text="After.")
    assert laptop.send(desk)["held_whole"] == "its sender is revoked"
    desk.restart()
    assert (desk.facts(), desk.call("memory_verify")) == (["Before."], 6)


def act_at_random(device, chance, step):
    known = list(device.statuses())
    actions = [
        lambda: device.owner.add("preference.set", "user:ada", key=chance.choice("ab"), value=f"value {step}"),
        lambda: device.owner.add("note.added", "user:ada", text=f"note {step}"),
        lambda: device.propose(payload={"text": f"proposal {step}"}),
        lambda: device.owner.approve(chance.choice(known)),
        lambda: device.owner.reject(chance.choice(known)),
        lambda: device.owner.revert(chance.choice(known)),
        lambda: device.owner.correct(chance.choice(known), "text", f"correction {step}"),
        lambda: redact(device.owner, chance.choice(known)),
        lambda: rotate_owner_key(device.owner),
    ]
    with suppress(MunimentError):  # Many of these do not fit the event that was drawn.
        chance.choices(actions, weights=[3, 2, 3, 4, 1, 2, 4, 2, 0.5])[0]()


@pytest.mark.parametrize("seed", [1, 2])
def test_three_devices_converge_whatever_the_order(make_device, seed):
    chance, devices = random.Random(seed), [make_device() for _ in range(3)]
    first, middle, last = devices
    middle.pair(first), middle.pair(last)
    routes, in_the_post = [(first, middle), (middle, first), (middle, last), (last, middle)], []
    for step in range(90):
        act_at_random(chance.choice(devices), chance, step)
        if chance.random() < 0.4:
            sender, recipient = chance.choice(routes)
            in_the_post.append((recipient, sender.package_for(recipient)))
            recipient, package = chance.choice(in_the_post[-4:])
            assert not recipient.take(package)["held"]
    first.send(middle), last.send(middle), middle.send(first), middle.send(last)
    for recipient, package in in_the_post:
        assert recipient.take(package)["new"] == 0
    for one, other in permutations(devices, 2):
        assert (one.statuses(), one.facts()) == (other.statuses(), other.facts())
    assert {"active", "proposed", "redacted"} <= set(first.statuses().values())
    assert len({device.call("memory_verify") for device in devices}) == 1
