"""Move memory between the owner's devices by file. A package holds every event, so none depends on an earlier one."""

from pathlib import Path

from blake3 import blake3
from msgspec import Struct

from muniment.engine.context import Context, Grant
from muniment.engine.registry import Arguments, operation
from muniment.features.custody.merging import Held, sift
from muniment.features.custody.packages import open_package, seal_package, write_card
from muniment.features.memory.memory import Memory
from muniment.features.memory.payloads import REDACTED
from muniment.features.memory.trust import KnownKey, Trust
from muniment.shared.actions import key_id
from muniment.shared.errors import Forbidden, NotFound, Unavailable, VerificationError
from muniment.shared.paths import HomePaths
from muniment.shared.private_files import write_private


class Recipient(Arguments):
    device: str = ""
    """Its name or id. It may be left out when only one is paired."""


class Package(Arguments):
    content: bytes
    dry_run: bool = False


class Review(Arguments):
    release: bool = False


class Identity(Struct):
    id: str
    card: str


class Exported(Struct):
    device: str
    events: int
    content: bytes


class Merged(Struct):
    sender: str
    new: int = 0
    known: int = 0
    conflicts: int = 0
    held: list[Held] = []
    held_whole: str = ""
    """Why nothing in it is taken."""


@operation("sync_id", grant=Grant.OWNER)
def identity(context: Context, _: Arguments) -> Identity:
    """The card with which another device pairs with this one."""
    memory = context.home.service(Memory)
    with memory.held():
        if memory.trust.pinned_key is None:
            raise Forbidden("You have no owner key on this device yet. Run `muniment keys init-user` first.")
        keys = context.home.keys
        return Identity(key_id(keys.signer.public_key), write_card(keys, memory.trust.pinned_key))


@operation("sync_export", grant=Grant.OWNER)
def export(context: Context, recipient: Recipient) -> Exported:
    """Every memory event, signed and encrypted for one paired device."""
    memory = context.home.service(Memory)
    with memory.held() as state:
        device = find_device(memory.trust, recipient.device)
        stored = memory.store.find([record.event.hash for record in state.records])
        events = [stored[record.event.hash] for record in state.records]
        if any(event.body is None and not state.by_hash[event.action.hash].is_redacted for event in events):
            raise VerificationError("Some events' keys are missing. Restore them from a backup before you export.")
        known = memory.trust.keys[device]
        return Exported(known.name, len(events), seal_package(context.home.keys, device, known.exchange_key, events))


@operation("sync_import", grant=Grant.OWNER)
def import_package(context: Context, package: Package) -> Merged:
    """Merge a package's events in one transaction, and quarantine it if any must be held."""
    return _merge(context, package.content, package.dry_run)


@operation("sync_quarantine", grant=Grant.OWNER)
def quarantine(context: Context, review: Review) -> list[Merged]:
    """Check the quarantined packages again and, on release, merge what now passes."""
    contents = [file.read_bytes() for file in _quarantined(context.home.paths)]
    return [_merge(context, content, dry_run=not review.release) for content in contents]


@operation("sync_discard", grant=Grant.OWNER, is_destructive=True)
def discard(context: Context, _: Arguments) -> int:
    """Delete the quarantined packages."""
    return empty_quarantine(context.home.paths)


def empty_quarantine(paths: HomePaths) -> int:
    """Each erasure does this too, since a package may hold what was erased. Its sender can export again."""
    files = _quarantined(paths)
    for file in files:
        file.unlink(missing_ok=True)
    return len(files)


def find_device(trust: Trust, named: str) -> bytes:
    """A paired device, by its name or by the id of one of its keys."""
    paired = {key: known.name for key, known in trust.keys.items() if known.exchange_key and not known.is_retired}
    with_id = {known.device for key, known in trust.keys.items() if key_id(key) == named}
    found = [key for key, name in paired.items() if named in ("", name) or trust.keys[key].device in with_id]
    if len(found) != 1:
        choices = ", ".join(f"{name} ({key_id(key)})" for key, name in paired.items())
        raise NotFound(f"Name one paired device: {choices}." if paired else "No device is paired. See `muniment sync`.")
    return found[0]


def _merge(context: Context, content: bytes, dry_run: bool) -> Merged:
    memory, paths = context.home.service(Memory), context.home.paths
    sender, events = open_package(context.home.keys, content)
    file = paths.quarantine / f"{blake3(content).hexdigest(8)}.sync"
    with memory.held() as state:
        known = memory.trust.keys.get(sender)
        if known is None or known.role != "device" or known.is_retired or known.is_replaced:
            if not dry_run:
                _keep(file, content)
            return Merged(key_id(sender), held_whole=_why_distrusted(known))
        accepted, held, already = sift(state, memory.trust, events, context.settings.sync_skew_seconds)
        if not dry_run:
            if held:
                _keep(file, content)  # First, so that a full disk leaves the memory as it was.
            memory.commit(state, accepted)
            if any(action.claimed.kind == REDACTED for action, _ in accepted):
                for other in set(_quarantined(paths)) - {file}:
                    other.unlink()
            if not held:
                file.unlink(missing_ok=True)
        return Merged(known.name, len(accepted), already, len(state.conflicts()), held)


def _why_distrusted(sender: KnownKey | None) -> str:
    if sender is None:
        return "its sender is not paired"
    return "its sender's key was replaced" if sender.is_replaced and not sender.is_retired else "its sender is revoked"


def _keep(file: Path, content: bytes) -> None:
    try:
        write_private(file, content)
    except OSError as error:
        raise Unavailable(f"{file.parent} cannot be written: {error.strerror}. Fix that and try again.") from None


def _quarantined(paths: HomePaths) -> list[Path]:
    return sorted(paths.quarantine.glob("*.sync"))
