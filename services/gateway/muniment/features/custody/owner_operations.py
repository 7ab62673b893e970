"""What the command line asks of the engine in order to erase memory and to change keys. The signature decides."""

from msgspec import Struct

from muniment.engine.context import Context, Grant
from muniment.engine.registry import Arguments, operation
from muniment.features.custody.journal import DAY_SECONDS
from muniment.features.custody.merging import sift
from muniment.features.custody.sync_operations import Recipient, empty_quarantine, find_device
from muniment.features.memory import payloads
from muniment.features.memory.blocklist import fingerprint
from muniment.features.memory.memory import Memory
from muniment.features.memory.records import Record
from muniment.features.memory.state import State
from muniment.features.memory.trust import Role
from muniment.features.memory.views import Line, Signed, line_of
from muniment.graph.memory.store import Envelope
from muniment.shared.actions import key_id
from muniment.shared.clock import TICKS_A_SECOND, timestamp
from muniment.shared.errors import BadInput, Forbidden, NotFound
from muniment.shared.key_material import read_material


class SignedEvents(Arguments):
    events: list[Signed]


class Doomed(Arguments):
    ids: list[str] = []
    subject: str = ""


class Target(Struct):
    event: Line
    fingerprint: str


class Schedule(Struct):
    id: str
    due: str


class ErasurePlan(Struct):
    targets: list[Target]
    schedules: list[Schedule]
    """The shreds that are pending on them."""
    grace_days: int


class ListedKey(Struct):
    id: str
    public_key: str
    role: Role
    device: str
    """Its name. Empty for this one."""
    is_retired: bool


class KeyList(Struct):
    keys: list[ListedKey]
    sealing_generation: int
    is_wrapped: bool


@operation("keys_show", grant=Grant.OWNER)
def show_keys(context: Context, _: Arguments) -> KeyList:
    """Every public key that this home trusts or once trusted."""
    material, passphrase = read_material(context.home.paths.keys)
    memory = context.home.service(Memory)
    with memory.held():
        known = memory.trust.keys
        keys = [
            ListedKey(key_id(key), key.hex(), each.role, known[each.device].name, each.is_retired or each.is_replaced)
            for key, each in known.items()
        ]
    return KeyList(keys, max(material.sealing_keys), passphrase is not None)


@operation("keys_find_device", grant=Grant.OWNER)
def device_key(context: Context, named: Recipient) -> list[str]:
    """The name and the public key of a paired device."""
    memory = context.home.service(Memory)
    with memory.held():
        key = find_device(memory.trust, named.device)
        return [memory.trust.keys[key].name, key.hex()]


@operation("erasure_plan", grant=Grant.OWNER)
def plan_erasure(context: Context, doomed: Doomed) -> ErasurePlan:
    """All that erasing some events, or a subject, would take with it."""
    with context.home.service(Memory).held() as state:
        chosen = _on_subject(state, doomed.subject) if doomed.subject else _with_copies(state, doomed.ids)
        restated = {each for record in chosen for each in record.restatements() if not each.is_redacted}
        records = sorted(restated, key=lambda record: record.seq)
        targets = [Target(line_of(state, each), fingerprint(each.content) if each.content else "") for each in records]
        shreds = {shred for record in records for shred in record.shreds if not shred.is_reverted}
        return ErasurePlan(targets, [Schedule(s.id, _due_time(s)) for s in shreds], context.settings.shred_grace_days)


@operation("custody_commit", grant=Grant.OWNER, is_destructive=True)
def commit(context: Context, signed: SignedEvents) -> None:
    """Append erasures or key changes that the owner has signed, all or none."""
    envelopes = [Envelope(event.action, event.body) for event in signed.events]
    kinds = {envelope.action.claimed.kind for envelope in envelopes}
    if not kinds <= payloads.KEY_TYPES | payloads.ERASURE_TYPES:
        raise BadInput("That kind of event has a command of its own. See `muniment memory`.")
    memory = context.home.service(Memory)
    with memory.held() as state:
        accepted, held, _ = sift(state, memory.trust, envelopes, context.settings.sync_skew_seconds)
        if held:
            raise Forbidden(f"That was refused, since {held[0].reason}. See `muniment keys show`.")
        memory.commit(state, accepted)
        if payloads.REDACTED in kinds:
            empty_quarantine(context.home.paths)


def _due_time(shred: Record) -> str:
    days = shred.event.body.payload.get("grace_days", 0) if shred.event.body else 0
    return timestamp(shred.event.clock + days * DAY_SECONDS * TICKS_A_SECOND)


def _on_subject(state: State, subject: str) -> list[Record]:
    if records := [record for record in state.records if record.content and record.content.subject == subject]:
        return records
    raise NotFound("No event has that subject. Subjects look like person:ada, and `muniment pack` shows them.")


def _with_copies(state: State, ids: list[str]) -> list[Record]:
    """Erasing an event would be no use while another says the same."""
    named = [state.find(id) for id in ids]
    for record in named:
        if record.is_control:
            raise BadInput(f"{record.id} is a decision of yours. Only facts and proposals can be erased.")
        if record.is_redacted:
            raise BadInput(f"{record.id} is erased already. There is nothing to do.")
    prints = {fingerprint(record.content) for record in named if record.content}
    copies = [record for record in state.records if record.content and fingerprint(record.content) in prints]
    return [*named, *copies]
