"""The token of a client. Each is kept in an owner-only file, so that connecting again gives the same one.

The file outlives a revocation: through it, the next token finds the limits of the last.
"""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path

from msgspec.structs import replace

from muniment.engine.home import Home
from muniment.features.access.tokens import Tokens
from muniment.gateway.clients.catalog import Client
from muniment.gateway.clients.entries import Token
from muniment.graph.home_store import TokenRecord
from muniment.shared.private_files import write_private

DEFAULT_SERVER = "muniment"
_PLACEHOLDER = "YOUR-TOKEN"


class ClientTokens:
    """Those of one client and server name: at most one for each vault."""

    def __init__(self, home: Home, client: Client, server: str) -> None:
        self._tokens = home.service(Tokens)
        self._folder = home.paths.tokens
        self._suffix = f".{client.id}.{server}"
        self._name = client.id if server == DEFAULT_SERVER else f"{client.id}-{server}"

    def find(self, vault: str) -> TokenRecord | None:
        return self._tokens.check(_read(self._file(vault)))

    def current_or_next(self, vault: str) -> TokenRecord:
        """The live token's record, or the one that a new token starts from: no grants, and the last one's limits."""
        if record := self.find(vault):
            return record
        taken = {record.name for record in self._tokens.of_vault(vault)}
        name = next(name for n in count(1) if (name := self._name if n == 1 else f"{self._name}-{n}") not in taken)
        last = self._tokens.revoked_with_limits(vault, _read(self._file(vault)))
        return replace(last, name=name, grants=[]) if last else TokenRecord(vault, name, "")

    def placeholder(self, record: TokenRecord) -> Token:
        return Token(record.name, _PLACEHOLDER, self._file(record.vault))

    @contextmanager
    def providing(self, wanted: TokenRecord) -> Iterator[Token]:
        """A token with this access. If the block fails, tokens and their file are as they were before."""
        vault, file = wanted.vault, self._file(wanted.vault)
        old, old_secret = self.find(vault), _read(file)
        if old:
            secret = old_secret
            self._tokens.amend(wanted)
        else:
            secret = self._tokens.create(vault, wanted.name, wanted.grants, wanted.excluded_folders, wanted.sees_memory)
        try:
            write_private(file, secret.encode())
            yield Token(wanted.name, secret, file)
        except BaseException:
            if old:
                self._tokens.amend(old)
            else:
                self._tokens.revoke(vault, wanted.name)
            if old_secret:
                write_private(file, old_secret.encode())
            else:
                file.unlink(missing_ok=True)
            raise

    def vaults(self) -> list[str]:
        """Those that have, or once had, a token."""
        return sorted(file.name.removesuffix(self._suffix) for file in self._folder.glob(f"*{self._suffix}"))

    def vaults_in(self, entries: object) -> list[str]:
        """Those whose token, live or revoked, these entries of a config hold or name the file of."""
        text = str(entries)
        marks = {vault: (self._file(vault).name, _read(self._file(vault))) for vault in self.vaults()}
        return [vault for vault, each in marks.items() if any(mark and mark in text for mark in each)]

    def revoke(self, vaults: list[str]) -> list[TokenRecord]:
        live = list(filter(None, map(self.find, vaults)))
        for record in live:
            self._tokens.revoke(record.vault, record.name)
        return live

    def _file(self, vault: str) -> Path:
        return self._folder / f"{vault}{self._suffix}"


def server_of(home: Home, client: Client, vault: str) -> str:
    """The name under which the client has a live token for this vault, or else the one that it last had."""
    start = f"{vault}.{client.id}."
    files = sorted(home.paths.tokens.glob(f"{start}*"), key=lambda file: file.stat().st_mtime_ns, reverse=True)
    names = [file.name.removeprefix(start) for file in files]
    live = (name for name in names if ClientTokens(home, client, name).find(vault))
    return next(live, names[0] if names else DEFAULT_SERVER)


def _read(file: Path) -> str:
    with suppress(FileNotFoundError):
        return file.read_text(errors="replace").strip()
    return ""
