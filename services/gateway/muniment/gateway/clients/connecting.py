"""Connect a client to a vault, and undo that."""

from contextlib import suppress
from typing import Annotated, Any, Literal

from msgspec import Meta, Struct

from muniment.engine.context import Context
from muniment.engine.registry import Arguments
from muniment.features.access.changes import require_confirmed, widening
from muniment.features.access.exclusions import require_folders
from muniment.features.access.tokens import changed
from muniment.gateway.clients.catalog import NO_FAIL, Client, Entry, Key, find_client, table_at
from muniment.gateway.clients.client_tokens import DEFAULT_SERVER, ClientTokens
from muniment.gateway.clients.config_file import ConfigFile, UnusableConfig, block_for
from muniment.gateway.clients.entries import (
    Address,
    Program,
    Token,
    entry_for,
    server_names,
    through_mcp_remote,
)
from muniment.gateway.clients.machine import Machine, own_program
from muniment.gateway.clients.trust import trust_warning
from muniment.gateway.late_imports import IMPORT_LOCK
from muniment.graph.home_store import TokenRecord
from muniment.shared.errors import BadInput, Unavailable
from muniment.shared.git.heads import find_top
from muniment.shared.paths import TOKEN_FILE_VARIABLE

# Some clients put it in front of each tool's name, and cut or hide names that are long or have an underscore.
ServerName = Annotated[
    str, Meta(pattern=r"^[a-z][a-z0-9-]{0,17}\Z", description="Up to 18 small letters, digits or dashes.")
]


class OnMachine(Arguments):
    environment: dict[str, str] | None = None
    """The command line's, since the engine may have been started with another. A browser's is ignored."""


class Disconnect(OnMachine, kw_only=True):
    client: str
    server: ServerName = DEFAULT_SERVER


class Connect(Disconnect, kw_only=True):
    port: Annotated[int, Meta(gt=0, lt=65536)]
    stdio: bool = False
    by_hand: bool = False
    """Return the block and leave the config alone. A live token stays as it is."""
    or_by_hand: bool = False
    """If the config cannot be changed, return the block instead of failing."""
    dry_run: bool = False
    """Change nothing. The block has a placeholder for the token."""
    confirmed: bool = False
    """Whether the person has agreed to the consequences."""
    grants: list[Literal["propose", "board"]] | None = None
    """What is left out, here and in the next two, stays as the client's token has it."""
    excluded_folders: list[str] | None = None
    sees_memory: bool | None = None


class Connection(Struct):
    client: str
    title: str
    file: str
    key: str
    token_name: str
    grants: list[str]
    excluded_folders: list[str]
    sees_memory: bool
    consequences: list[str] = []
    """What it replaces, and the access that it widens."""
    block: str | None = None
    """What to add by hand, if the file was not changed."""
    problem: str | None = None
    """Why it could not be."""
    backup: str | None = None
    tools: int = 0
    """How many were listed when the new entries were tried."""
    replaced_vaults: list[str] = []
    warning: str | None = None
    """What the user must still do in the client."""


class Disconnection(Struct):
    title: str
    file: str
    backup: str | None
    """None if the file had no entry to remove."""
    revoked: list[str]
    vaults: list[str]
    """The folders that those tokens opened."""


class Connector:
    def __init__(self, context: Context, machine: Machine, wanted: Connect) -> None:
        self._home, self._vault, self._wanted = context.home, context.vault, wanted
        self._client = find_client(wanted.client)
        self._tokens = ClientTokens(self._home, self._client, wanted.server)
        self._origin = f"http://127.0.0.1:{wanted.port}"
        self._is_stack = is_stack(context)
        # In a container, the owner's files are out of reach, and so are ours to the client.
        self._machine = Machine({"HOME": "/~"}) if self._is_stack else machine
        self._file = self._machine.config_file(self._client)
        if wanted.stdio and self._is_stack:
            raise BadInput("The Compose stack serves one folder, over HTTP. Leave out --stdio.")

    def connect(self) -> Connection:
        wanted, client = self._wanted, self._client
        old = self._tokens.current_or_next(self._vault.id)
        new = changed(old, wanted.grants, wanted.excluded_folders, wanted.sees_memory)
        require_folders(self._vault, [folder for folder in new.excluded_folders if folder not in old.excluded_folders])
        file = str(self._file).removeprefix("/") if self._is_stack else str(self._file)
        result = Connection(
            client.id, client.title, file, "", new.name, new.grants, new.excluded_folders, new.sees_memory
        )
        result.warning = None if self._is_stack else trust_warning(client, self._machine, self._vault.folder)
        key, config = client.key, None
        try:
            found = ConfigFile(self._file)
            key = client.key_in(found.document)
            config = None if wanted.by_hand or self._is_stack else found
        except UnusableConfig as problem:
            self._fall_back(problem, result)
        result.key = ".".join(key)
        result.consequences = self._widening(old, new) + (self._replacing(config) if config else [])
        if wanted.dry_run:
            result.block = block_for(self._file, key, self._entries(self._tokens.placeholder(new)))
            return result
        require_confirmed(result.consequences, wanted.confirmed)
        replaced = self._other_vaults(config) if config else []
        with self._tokens.providing(new) as token:
            if not (config and self._write(config, key, token, result)):
                result.block = block_for(self._file, key, self._entries(token))
                return result
        result.replaced_vaults = [self._folder_of(record.vault) for record in self._tokens.revoke(replaced)]
        return result

    def _widening(self, old: TokenRecord, new: TokenRecord) -> list[str]:
        title = self._client.title
        if not self._tokens.find(self._vault.id):
            # The grants of a new token were just asked for. Only the limits that it would drop are news.
            return widening(title, changed(old, new.grants), new)
        if self._wanted.by_hand and new != old:
            raise BadInput(
                f"{title} has the token {old.name}, and showing its block never changes what that may do. "
                "Change it in Settings, or with `muniment token grant` or `muniment token limit`."
            )
        return widening(title, old, new)

    def _replacing(self, config: ConfigFile) -> list[str]:
        title, server = self._client.title, self._wanted.server
        entries = entries_in(config, self._client, server)
        if entries and not self._tokens.vaults_in(entries):
            return [f"{title} has a server named {server} that was not set up from here, and it will be replaced."]
        return [
            f"{title} is connected to {self._folder_of(vault)} as {server}. It will lose that vault, and that token "
            "will be revoked. To keep both, give this one another name."
            for vault in self._other_vaults(config)
            if self._tokens.find(vault)
        ]

    def _other_vaults(self, config: ConfigFile) -> list[str]:
        vaults = self._tokens.vaults_in(entries_in(config, self._client, self._wanted.server))
        return [vault for vault in vaults if vault != self._vault.id]

    def _folder_of(self, vault: str) -> str:
        return self._home.vault_record(vault).folder

    def _write(self, config: ConfigFile, key: Key, token: Token, result: Connection) -> bool:
        result.tools = self._try(self._ways(token), token)
        entries = self._entries(token)
        try:
            config.change(key, {name: entries.get(name) for name in server_names(self._wanted.server).values()})
            backup = config.save(self._home.paths.client_backups / self._client.id)
        except UnusableConfig as problem:
            self._fall_back(problem, result)
            return False
        result.backup = str(backup) if backup else None
        return True

    def _fall_back(self, problem: UnusableConfig, result: Connection) -> None:
        if self._wanted.by_hand:
            return
        if not self._wanted.or_by_hand:
            raise BadInput(f"{problem} Nothing was changed. Fix the file, or add the block by hand.") from None
        result.problem = str(problem)

    def _entries(self, token: Token) -> dict[str, Entry]:
        return {name: entry_for(self._client, way) for name, way in self._ways(token).items()}

    def _ways(self, token: Token) -> dict[str, Address | Program]:
        client, server = self._client, self._wanted.server
        if self._wanted.stdio:
            folder = str(self._vault.folder) if client.open_folder is None else client.open_folder
            return {server: self._program(token, *(["--cwd", folder] if folder else []))}
        reference = client.file_reference % token.file if client.file_reference and not self._is_stack else ""
        addresses = {
            name: Address(self._origin + endpoint, reference or token.secret)
            for endpoint, name in server_names(server).items()
        }
        if self._is_stack:
            return {name: each if client.http else through_mcp_remote(each) for name, each in addresses.items()}
        # A config that is kept in git, as dotfiles often are, must not hold the token itself.
        if client.http is None or (not reference and find_top(self._file.resolve().parent)):
            return {server: self._program(token, "--url", self._origin)}
        return {**addresses}

    def _program(self, token: Token, *options: str) -> Program:
        variables = {TOKEN_FILE_VARIABLE: str(token.file), **self._machine.home_variables()}
        return Program([own_program(), "mcp", *options, *self._client.mcp_options], variables)

    def _try(self, ways: dict[str, Address | Program], token: Token) -> int:
        with IMPORT_LOCK:
            from muniment.gateway.clients import probe
        if not self._wanted.stdio and not probe.is_muniment(self._origin):
            raise Unavailable(f"Muniment does not answer at {self._origin}. Start it with `muniment up`.")
        listings = [
            probe.tools_at(way.url, token.secret)
            if isinstance(way, Address)
            else probe.tools_of(self._for_trial(way), self._machine.environment, self._vault.folder)
            for way in ways.values()
        ]
        if not all(listings):
            raise Unavailable(f"{self._origin} refused the new token, so it serves another home. Pick another --port.")
        return sum(len(tools or ()) for tools in listings)

    def _for_trial(self, program: Program) -> Program:
        """It serves this vault, downloads no model, and fails if it cannot serve."""
        folder, words = str(self._vault.folder), [word for word in program.command_line if word != NO_FAIL]
        words = [folder if word == self._client.open_folder else word for word in words]
        return Program([*words, "--skip-vectors"], program.variables)


def is_stack(context: Context) -> bool:
    return bool(context.settings.embed_url and context.settings.broker_url)


def entries_in(config: ConfigFile, client: Client, server: str) -> list[Any]:
    """What the config has under the names that this server takes."""
    table = table_at(config.document, client.key_in(config.document)) or {}
    return [table[name] for name in server_names(server).values() if name in table]


def connected_vaults(context: Context, machine: Machine, client: Client, server: str) -> list[str]:
    """Those whose token, live or revoked, is in the client's config under this name."""
    with suppress(UnusableConfig):
        entries = entries_in(ConfigFile(machine.config_file(client)), client, server)
        return ClientTokens(context.home, client, server).vaults_in(entries)
    return []


def disconnect(context: Context, machine: Machine, wanted: Disconnect) -> Disconnection:
    """From within a vault, another vault's entries and token stay. With no vault, the name is cleared for all."""
    client, vault = find_client(wanted.client), context.opened_vault
    file, tokens, backup = machine.config_file(client), ClientTokens(context.home, client, wanted.server), None
    try:
        config = ConfigFile(file)
        if vault is None or vault.id in tokens.vaults_in(entries_in(config, client, wanted.server)):
            config.change(client.key_in(config.document), dict.fromkeys(server_names(wanted.server).values()))
            backup = config.save(context.home.paths.client_backups / client.id)
    except UnusableConfig as problem:
        raise BadInput(f"{problem} Its token still works: fix the file, or use `muniment token revoke`.") from None
    revoked = tokens.revoke([vault.id] if vault else tokens.vaults())
    folders = [context.home.vault_record(each.vault).folder for each in revoked]
    return Disconnection(
        client.title, str(file), str(backup) if backup else None, [each.name for each in revoked], folders
    )
