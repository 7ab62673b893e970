"""The token of a client. Each is kept in an owner-only file, so that connecting again gives the same one."""

from contextlib import suppress
from itertools import count
from pathlib import Path

from muniment.engine.home import Home
from muniment.features.access.tokens import Tokens
from muniment.gateway.clients.catalog import Client
from muniment.gateway.clients.entries import Token
from muniment.graph.home_store import TokenRecord
from muniment.shared.private_files import write_private

DEFAULT_SERVER = "muniment"


class ClientTokens:
    """Those of one client and server name: at most one for each vault."""

    def __init__(self, home: Home, client: Client, server: str) -> None:
        self._tokens = home.service(Tokens)
        self._folder = home.paths.tokens
        self._suffix = f".{client.id}.{server}"
        self._name = client.id if server == DEFAULT_SERVER else f"{client.id}-{server}"

    def find(self, vault: str) -> TokenRecord | None:
        return self._tokens.check(_read(self._file(vault)))

    def provide(self, vault: str) -> Token:
        file = self._file(vault)
        if record := self.find(vault):
            return Token(record.name, _read(file), file)
        taken = {record.name for record in self._tokens.of_vault(vault)}
        name = next(name for n in count(1) if (name := self._name if n == 1 else f"{self._name}-{n}") not in taken)
        secret = self._tokens.create(vault, name)
        write_private(file, secret.encode())
        return Token(name, secret, file)

    def revoke(self, but_for_vault: str = "") -> list[TokenRecord]:
        revoked = []
        for file in sorted(set(self._folder.glob(f"*{self._suffix}")) - {self._file(but_for_vault)}):
            if record := self._tokens.check(_read(file)):
                self._tokens.revoke(record.vault, record.name)
                revoked.append(record)
            file.unlink()
        return revoked

    def _file(self, vault: str) -> Path:
        return self._folder / f"{vault}{self._suffix}"


def _read(file: Path) -> str:
    with suppress(FileNotFoundError):
        return file.read_text(errors="replace").strip()
    return ""
