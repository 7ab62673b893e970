"""What the command line asks of the engine in order to write. The grant only opens the door: the signature decides."""

from pathlib import Path

from msgspec import Struct

from muniment.engine.context import Context, Grant
from muniment.engine.registry import AgentName, Arguments, operation
from muniment.features.memory.events import Body, Content, Event, content_of, read_event
from muniment.features.memory.memory import Memory
from muniment.features.memory.payloads import KEY_REGISTERED, PROPOSABLE_TYPES, Refused, check_size
from muniment.features.memory.proposals import check_repeat, record_refusal
from muniment.features.memory.records import Record
from muniment.features.memory.rules import check_decision, check_statement, check_type
from muniment.features.memory.screening import check_no_secret
from muniment.features.memory.state import State
from muniment.features.memory.topics import topic_of
from muniment.features.memory.updates import Imported, import_update
from muniment.features.memory.views import EventDetails, Line, OwnerInfo, Prepared, Signed, effect_of, line_of
from muniment.shared.actions import Action, open_action
from muniment.shared.errors import BadInput, Forbidden, MunimentError, NotFound, VerificationError


class Where(Arguments):
    folder: str = ""


class Ids(Arguments):
    ids: list[str]


class Statement(Arguments):
    type: str
    body: Body
    supersedes: list[str] = []


class Decision(Arguments):
    type: str
    ids: list[str]


class SignedEvent(Arguments):
    event: Signed


class Pasted(Arguments):
    text: str
    agent: AgentName = "pasted-ai"
    dry_run: bool = False


class MarkdownFiles(Arguments):
    files: dict[str, str | None]
    dry_run: bool = False


def _audit_owner(context: Context, error: MunimentError) -> None:
    record_refusal(context, _actor(context), error)


def _audit_paste(context: Context, error: MunimentError) -> None:
    record_refusal(context, "import:update", error)


@operation("memory_owner_info", grant=Grant.OWNER)
def owner_info(context: Context, where: Where) -> OwnerInfo:
    """Who the owner is, the newest clock, and the vault around a folder."""
    try:
        vault = context.home.find_vault(Path(where.folder), search_parents=True).id if where.folder else ""
    except NotFound:
        vault = ""
    memory = context.home.service(Memory)
    with memory.held() as state:
        return OwnerInfo(_actor(context), memory.device, vault, state.clock, memory.trust.pinned_key, _has_owner(state))


@operation("memory_register_owner", grant=Grant.OWNER)
def register_owner(context: Context, arguments: SignedEvent) -> None:
    """Pin the owner's first key, which has signed its own registration."""
    memory, signed = context.home.service(Memory), arguments.event
    action, key = signed.action, signed.action.claimed.author
    open_action(action, {key}.difference(context.home.keys.engine_keys))
    event = read_event(action, signed.body)
    if event.type != KEY_REGISTERED or event.parents or signed.body is None:
        raise BadInput("That is not the registration of a first key. Run `muniment keys init-user`.")
    with memory.held() as state:
        if _has_owner(state) or memory.trust.pinned_key not in (None, key):
            raise Forbidden("This home already has an owner key, and only that key can name another.")
        # The pin goes first: a log that an unpinned key has signed does not open.
        memory.trust.pin(key)
        memory.store.allow_owner(key)
        memory.commit(state, [(action, signed.body)])


@operation("memory_event_details", grant=Grant.OWNER)
def event_details(context: Context, arguments: Ids) -> list[EventDetails]:
    """The signed bytes of some events, and what approving each would replace."""
    memory = context.home.service(Memory)
    with memory.held() as state:
        records = list(dict.fromkeys(map(state.find, arguments.ids)))
        stored = memory.store.find([step.event.hash for record in records for step in record.lineage()])
        signed = {at: Signed(*action, body) for at, (action, body) in stored.items()}
        lineages = {record: [signed[step.event.hash] for step in record.lineage()] for record in records}
        return [EventDetails(line_of(state, record), lineages[record], *effect_of(state, record)) for record in records]


@operation("memory_prepare", grant=Grant.OWNER, on_refusal=_audit_owner)
def prepare(context: Context, statement: Statement) -> Prepared:
    """Check a fact before the owner is asked to sign it, and say what it will supersede."""
    body = statement.body
    check_type(statement.type)
    with context.home.service(Memory).held() as state:
        parents = [state.find(id) for id in statement.supersedes]
        if earlier := state.earlier_write(body):
            check_repeat(earlier, statement.type, body, parents or earlier.parents)
            return Prepared(duplicate_of=earlier.id)
        if statement.type == "preference.set":
            topic = topic_of(Content(statement.type, body.subject, body.key, body.payload, frozenset(), (0, "")))
            parents += [fact.record for fact in state.facts_on(topic) if fact.record not in parents]
        _check_owner_event(context, state, statement.type, body, parents)
        return Prepared([parent.id for parent in parents], *effect_of(state, _unsigned(state, statement, parents)))


@operation("memory_check_decision", grant=Grant.OWNER, on_refusal=_audit_owner)
def check_before_signing(context: Context, decision: Decision) -> None:
    """Refuse a decision that would be refused, before the owner is asked for the passphrase."""
    with context.home.service(Memory).held() as state:
        check_decision(state, decision.type, [state.find(id) for id in decision.ids])


@operation("memory_commit", grant=Grant.OWNER, on_refusal=_audit_owner)
def commit(context: Context, arguments: SignedEvent) -> Line:
    """Append an event that the owner's key has signed."""
    memory, signed = context.home.service(Memory), arguments.event
    with memory.held() as state:
        try:
            open_action(signed.action, memory.trust.owner_keys)
        except VerificationError:
            raise Forbidden("Only the owner's key can sign this. Use `muniment memory` at a terminal.") from None
        event = read_event(signed.action, signed.body)
        if signed.body is None or event.body is None or not state.by_hash.keys() >= set(event.parents):
            raise Refused("fields", "the event has no body that this release can read, or names an unknown event.")
        if state.has_id(event.id):
            raise Refused("idempotency", "that event is in the log already.")
        _check_owner_event(context, state, event.type, event.body, [state.by_hash[at] for at in event.parents])
        [record] = memory.commit(state, [(signed.action, signed.body)])
        return line_of(state, record)


@operation("memory_import_update", grant=Grant.OWNER, on_refusal=_audit_paste)
def import_pasted(context: Context, pasted: Pasted) -> Imported:
    """Turn one vault_update block into proposals."""
    return import_update(context, pasted.text, f"agent:{pasted.agent}", pasted.dry_run)


@operation("memory_import_markdown", grant=Grant.OWNER)
def import_files(context: Context, arguments: MarkdownFiles) -> Struct:
    """Turn Markdown files into proposals, and report on them."""
    from muniment.features.memory.markdown_import import import_markdown  # It loads the Markdown and YAML parsers.

    return import_markdown(context, arguments.files, arguments.dry_run)


def _unsigned(state: State, statement: Statement, parents: list[Record]) -> Record:
    """A stand-in for the event that the statement would become, to work out its effect with."""
    event = Event("", statement.type, b"", [], b"", state.clock + 1, Action(b"", b""), statement.body, False)
    return Record(state.seq + 1, event, False, parents, content_of(event, parents[0].content if parents else None))


def _check_owner_event(context: Context, state: State, event_type: str, body: Body, parents: list[Record]) -> None:
    check_size(body.payload, context.settings.max_payload_bytes)
    if not body.payload.keys() >= set(body.sensitive):
        raise Refused("fields", "a field marked sensitive is not in the payload. Check its spelling.")
    hidden = set(body.sensitive)
    if event_type in PROPOSABLE_TYPES:
        check_statement(state, event_type, body, parents)
        hidden |= _inherited_sensitive(body, parents)
    else:
        check_decision(state, event_type, parents)
    if not body.forced:
        exposed = {name: value for name, value in body.payload.items() if name not in hidden}
        can_force = event_type in PROPOSABLE_TYPES
        advice = "Mark the field with --sensitive, or override with --force." if can_force else "Leave it out."
        check_no_secret({"key": body.key} | exposed | {"": body.subject}, advice)


def _inherited_sensitive(body: Body, parents: list[Record]) -> set[str]:
    """The new value of a sensitive field is sensitive too."""
    field = str(body.payload.get("field"))
    return {"new_value"} if parents and parents[0].content and field in parents[0].content.sensitive else set()


def _has_owner(state: State) -> bool:
    return any(record.is_by_owner for record in state.records)


def _actor(context: Context) -> str:
    return f"user:{context.settings.owner_name}"
