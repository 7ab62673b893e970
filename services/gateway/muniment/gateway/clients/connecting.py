"""Connect a client to a vault, and undo that."""

from typing import Annotated, Literal

from msgspec import Meta, Struct

from muniment.engine.context import Context
from muniment.engine.registry import Arguments
from muniment.features.access.exclusions import require_folders
from muniment.features.access.tokens import Tokens
from muniment.gateway.clients.catalog import NO_FAIL, Entry, Key, find_client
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
        require_folders(self._vault, wanted.excluded_folders or ())
        token = self._tokens.provide(self._vault.id)
        record = self._home.service(Tokens).amend(
            self._vault.id, token.name, wanted.grants, wanted.excluded_folders, wanted.sees_memory
        )
        ways = self._ways(token)
        entries = {name: entry_for(client, way) for name, way in ways.items()}
        shown_file = str(self._file).removeprefix("/") if self._is_stack else str(self._file)
        result = Connection(client.id, client.title, shown_file, "", token.name, record.grants)
        key, is_written = client.key, False
        try:
            config = ConfigFile(self._file)
            key = client.key_in(config.document)
            if not (wanted.by_hand or self._is_stack):
                result.tools = self._try(ways, token)
                self._write(config, key, entries, result)
                is_written = True
        except UnusableConfig as problem:
            result.problem = None if wanted.by_hand else str(problem)
        result.warning = None if self._is_stack else trust_warning(client, self._machine, self._vault.folder)
        result.key = ".".join(key)
        result.block = None if is_written else block_for(self._file, key, entries)
        return result

    def _write(self, config: ConfigFile, key: Key, entries: dict[str, Entry], result: Connection) -> None:
        config.change(key, {name: entries.get(name) for name in server_names(self._wanted.server).values()})
        backup = config.save(self._home.paths.client_backups / self._client.id)
        result.backup = str(backup) if backup else None
        replaced = self._tokens.revoke(but_for_vault=self._vault.id)
        result.replaced_vaults = [self._home.vault_record(record.vault).folder for record in replaced]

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


def disconnect(context: Context, machine: Machine, wanted: Disconnect) -> Disconnection:
    """The entries go before the token's file, which a client may fail to start without."""
    client = find_client(wanted.client)
    file = machine.config_file(client)
    try:
        config = ConfigFile(file)
        config.change(client.key_in(config.document), dict.fromkeys(server_names(wanted.server).values()))
        backup = config.save(context.home.paths.client_backups / client.id)
    except UnusableConfig as problem:
        raise BadInput(f"{problem} Its token still works: fix the file, or use `muniment token revoke`.") from None
    revoked = ClientTokens(context.home, client, wanted.server).revoke()
    return Disconnection(client.title, str(file), str(backup) if backup else None, [each.name for each in revoked])
