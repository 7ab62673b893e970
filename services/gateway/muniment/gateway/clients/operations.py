"""List, connect, disconnect and check the clients on this machine."""

import os
from pathlib import Path

from msgspec import Struct

from muniment.engine.context import Context, Grant
from muniment.engine.registry import operation
from muniment.features.access.tokens import Tokens
from muniment.gateway.clients import connecting
from muniment.gateway.clients.catalog import CLIENTS, Client
from muniment.gateway.clients.checking import Checker, Finding
from muniment.gateway.clients.client_tokens import ClientTokens, server_of
from muniment.gateway.clients.connecting import Connect, Connection, Connector, Disconnect, Disconnection, OnMachine
from muniment.gateway.clients.machine import Machine


class Check(OnMachine):
    folder: str = ""
    """The project whose own config files are checked too."""


class ListedClient(Struct):
    client: str
    title: str
    is_installed: bool
    grants: list[str] | None
    """Those of its token for this vault. None if it has none."""
    excluded_folders: list[str]
    """With `sees_memory`, the limits of that token, or those that a new one would keep."""
    sees_memory: bool
    server: str
    is_connected: bool
    """Whether its config holds that token."""
    other_vaults: list[str]
    """The folders that its config reaches instead, under the same name."""


class Clients(Struct):
    clients: list[ListedClient]
    is_by_hand_only: bool


@operation("client_list", grant=Grant.SETTINGS)
def list_clients(context: Context, arguments: OnMachine) -> Clients:
    """Every client that can be connected, and whether it is installed."""
    machine = _machine(context, arguments)
    return Clients([_listed(context, machine, client) for client in CLIENTS], connecting.is_stack(context))


@operation("client_connect", grant=Grant.SETTINGS)
def connect_client(context: Context, wanted: Connect) -> Connection:
    """Give a client a token, try it, and add the entries to its config file, or return them to add by hand."""
    return Connector(context, _machine(context, wanted), wanted).connect()


@operation("client_disconnect", grant=Grant.SETTINGS, is_destructive=True)
def disconnect_client(context: Context, wanted: Disconnect) -> Disconnection:
    """Take our entries out of a client's config file, and revoke its token."""
    return connecting.disconnect(context, _machine(context, wanted), wanted)


@operation("client_check", grant=Grant.SETTINGS)
def check_clients(context: Context, check: Check) -> list[Finding]:
    """Try each entry of each client, and name what is wrong with it."""
    machine, tokens = _machine(context, check), context.home.service(Tokens)
    folder = context.opened_vault.folder if context.opened_vault else None
    if check.folder and Grant.OWNER in context.caller.grants:
        folder = Path(check.folder)
    return [finding for client in CLIENTS for finding in Checker(client, machine, tokens, folder).findings()]


def _listed(context: Context, machine: Machine, client: Client) -> ListedClient:
    home, here = context.home, context.vault.id
    server = server_of(home, client, here)
    tokens = ClientTokens(home, client, server)
    record = tokens.current_or_next(here)
    reached = list(filter(tokens.find, connecting.connected_vaults(context, machine, client, server)))
    return ListedClient(
        client=client.id,
        title=client.title,
        is_installed=machine.has(client),
        grants=record.grants if tokens.find(here) else None,
        excluded_folders=record.excluded_folders,
        sees_memory=record.sees_memory,
        server=server,
        is_connected=here in reached,
        other_vaults=[home.vault_record(vault).folder for vault in reached if vault != here],
    )


def _machine(context: Context, arguments: OnMachine) -> Machine:
    given = arguments.environment if Grant.OWNER in context.caller.grants else None
    return Machine(given or os.environ)
