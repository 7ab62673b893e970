"""Gather the checks of `muniment doctor`. It must have something to say even when the engine cannot start."""

import socket
from collections.abc import Iterator
from pathlib import Path
from typing import Literal

import msgspec

from muniment.features.custody.checks import Check, advised
from muniment.gateway.cli.connection import own_environment, served_ports
from muniment.gateway.cli.owner.key_file import is_locked, key_file
from muniment.gateway.daemon.client import EngineClient
from muniment.gateway.daemon.protocol import Open
from muniment.shared.errors import MunimentError, NotFound
from muniment.shared.paths import PIN_FILE, HomePaths
from muniment.shared.private_files import require_private
from muniment.shared.settings import load_settings


def examine(vault: Path | None) -> Iterator[Check]:
    paths = HomePaths.find()
    yield _permissions(paths)
    try:
        with EngineClient(paths) as client:
            yield Check("engine", "ok", "it runs")
            yield _open_vault(client, vault)
            yield from msgspec.convert(client.call("doctor"), list[Check])
            yield from (check(client) for check in (_owner_key, _port))
            yield from _clients(client, vault)
    except MunimentError as error:
        yield advised("engine", "fault", error)


def _permissions(paths: HomePaths) -> Check:
    folders = [folder for folder in (paths.keys, paths.owner, paths.anchors, paths.tokens) if folder.exists()]
    try:
        for folder in folders:
            for path in folder, *folder.iterdir():
                require_private(path)
    except MunimentError as error:
        return advised("permissions", "fault", error)
    return Check("permissions", "ok", "keys, anchors and tokens are yours alone")


def _open_vault(client: EngineClient, vault: Path | None) -> Check:
    try:
        return Check("vault", "ok", client.request(Open(str((vault or Path()).absolute()), vault is None)).text)
    except MunimentError as error:
        return advised("vault", "warning" if isinstance(error, NotFound) else "fault", error)


def _owner_key(client: EngineClient) -> Check:
    name, file = "owner key", key_file(client.paths)
    if not (client.paths.keys / PIN_FILE).exists():
        return Check(name, "ok", "none yet; `muniment keys init-user` makes one when you want approved memory")
    if not file.exists():
        return Check(name, "warning", f"{file} is missing.", "Restore a backup, or run `muniment keys recover`.")
    if not is_locked(file):
        return Check(name, "warning", "It has no passphrase.", "Run `muniment keys rotate` to get one that has.")
    return Check(name, "ok", "locked by a passphrase")


def _port(client: EngineClient) -> Check:
    if ports := served_ports(client):
        return Check("port", "ok", f"serving on {', '.join(map(str, ports))}")
    settings = load_settings(client.paths.settings)
    try:
        socket.create_server((settings.bind_address, settings.port)).close()
    except OSError:
        return Check("port", "warning", f"Another program has {settings.port}.", "Use `muniment up --port N`.")
    return Check("port", "ok", f"{settings.port} is free")


def _clients(client: EngineClient, vault: Path | None) -> Iterator[Check]:
    findings = client.call("client_check", environment=own_environment(), folder=str((vault or Path()).absolute()))
    for finding in findings:
        where = f" ({finding['server']} in {finding['file']})" if finding["server"] else ""
        harmless: Literal["ok", "warning"] = "warning" if finding["state"] == "untrusted folder" else "ok"
        state: Literal["ok", "warning", "fault"] = "fault" if finding["is_fault"] else harmless
        yield Check(finding["title"], state, finding["state"] + where, finding["detail"])
    if not findings:
        yield Check("clients", "ok", "none found; `muniment connect CLIENT --print` shows how to set one up by hand")
