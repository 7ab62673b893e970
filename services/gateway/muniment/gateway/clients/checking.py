"""Say why a client does not work. A wrong key or field gives no error in the client itself, so they are checked here.

Config files are content: no command in one is run, and a token is sent only to a Muniment on this machine.
"""

import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from enum import StrEnum
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from msgspec import Struct

from muniment.engine.context import Grant
from muniment.engine.registry import Endpoint, operations
from muniment.features.access.tokens import PREFIX, Tokens
from muniment.gateway.clients.catalog import CLIENTS, Client, Key, table_at
from muniment.gateway.clients.config_file import ConfigFile, UnusableConfig
from muniment.gateway.clients.entries import fields_of
from muniment.gateway.clients.machine import Machine
from muniment.gateway.clients.trust import trust_warning
from muniment.gateway.late_imports import IMPORT_LOCK
from muniment.shared.paths import TOKEN_FILE_VARIABLE

_REFERENCE = re.compile(r"\$?\{file:(?P<file>[^}]+)\}|\$?\{(?:env:)?(?P<braced>\w+)\}|\$(?P<bare>\w+)")
_TOKEN = re.compile(rf"{PREFIX}[\w-]+", re.ASCII)
_OUR_TOKEN = re.compile(rf"Bearer {PREFIX}|file:[^}}]*/tokens/\w+\.|MUNIMENT_")
_SERVER_FIELDS = {"command", *(fields_of(client.http)["$url"] for client in CLIENTS if client.http)}
_DEEPEST_KEY = 3


class State(StrEnum):
    WORKS = "works"
    READ_ONLY = "read-only"
    UNCHECKED = "not checked"
    NOT_CONNECTED = "not connected"
    NOT_RUNNING = "not running"
    NO_TOKEN = "no token"
    REVOKED = "revoked token"
    WRONG_PATH = "wrong path"
    WRONG_KEY = "wrong config key"
    UNTRUSTED = "untrusted folder"
    UNREADABLE = "unreadable config"


_HARMLESS = State.WORKS, State.READ_ONLY, State.UNCHECKED, State.NOT_CONNECTED, State.UNTRUSTED
Verdict = tuple[State, str]


class Finding(Struct):
    client: str
    title: str
    server: str
    file: str
    state: State
    detail: str
    is_fault: bool


class Checker:
    def __init__(self, client: Client, machine: Machine, tokens: Tokens, folder: Path | None) -> None:
        self._client, self._machine, self._tokens, self._folder = client, machine, tokens, folder
        self._again = f"Run `muniment connect {client.id}`."

    def findings(self) -> list[Finding]:
        own_file = self._machine.config_file(self._client)
        in_project = [self._folder / name for name in self._client.project_files] if self._folder else []
        found = [finding for file in dict.fromkeys([own_file, *in_project]) for finding in self._check_file(file)]
        if not found and self._machine.has(self._client):
            return [self._finding("", own_file, (State.NOT_CONNECTED, self._again))]
        return found

    def _check_file(self, file: Path) -> Iterator[Finding]:
        try:
            document = ConfigFile(file).document
        except UnusableConfig as problem:
            yield self._finding("", file, (State.UNREADABLE, f"{problem} Fix it first."))
            return
        right = self._client.key_in(document)
        for key, name, entry in _our_entries(document):
            if key[:1] == ("projects",):  # Claude Code keeps a table of servers for each project too.
                if key[1:2] != (str(self._folder),):
                    continue
                key = key[2:]
            if key in (right, self._client.key):
                yield self._finding(name, file, self._unless_untrusted(self._judge(entry)))
            elif name not in (table_at(document, right) or {}):
                where = f"under `{'.'.join(key)}`" if key else "at the top"
                reads = f"{self._client.title} reads `{'.'.join(right)}`"
                yield self._finding(name, file, (State.WRONG_KEY, f"It is {where}, and {reads}. {self._again}"))

    def _finding(self, server: str, file: Path, verdict: Verdict) -> Finding:
        return Finding(self._client.id, self._client.title, server, str(file), *verdict, verdict[0] not in _HARMLESS)

    def _unless_untrusted(self, verdict: Verdict) -> Verdict:
        warning = trust_warning(self._client, self._machine, self._folder) if verdict[0] in _HARMLESS else None
        return (State.UNTRUSTED, warning) if warning else verdict

    def _judge(self, entry: Mapping[str, Any]) -> Verdict:
        if "command" in entry:
            return self._judge_program(entry)
        form = self._client.http
        if form is None:
            return State.WRONG_KEY, f"{self._client.title} takes a `command`, and no address. {self._again}"
        fields = fields_of(form)
        if fields["$url"] not in entry:
            return State.WRONG_KEY, f"{self._client.title} reads the address from `{fields['$url']}`. {self._again}"
        if "type" in form and entry.get("type") != form["type"]:
            return State.WRONG_KEY, f"Its `type` must be `{form['type']}`. {self._again}"
        if fields["$headers"] not in entry and any(name.endswith("headers") for name in entry):
            return State.WRONG_KEY, f"{self._client.title} reads headers from `{fields['$headers']}`. {self._again}"
        headers = {name.lower(): value for name, value in (table_at(entry, (fields["$headers"],)) or {}).items()}
        from_variable = f"Bearer ${entry['bearer_token_env_var']}" if "bearer_token_env_var" in entry else ""
        header = _REFERENCE.sub(self._expand, str(headers.get("authorization", from_variable)))
        if "${input:" in header:
            return State.UNCHECKED, f"{self._client.title} asks for its token, so that cannot be tried from here."
        scheme, _, token = header.partition(" ")
        return self._judge_address(str(entry[fields["$url"]]), token.strip() if scheme.lower() == "bearer" else "")

    def _judge_program(self, entry: Mapping[str, Any]) -> Verdict:
        fields = fields_of(self._client.stdio)
        program, *words = [*_words(entry["command"]), *_words(entry.get("args", []))] or [""]
        if not self._machine.which(program):
            return State.WRONG_PATH, f"There is no program {program}. {self._again}"
        if Path(program).name != "muniment":
            return State.UNCHECKED, f"It starts {program}, which is not run from here."
        if fields["$variables"] not in entry and any(name.startswith("env") for name in entry):
            return State.WRONG_KEY, f"{self._client.title} reads variables from `{fields['$variables']}`. {self._again}"
        file = (table_at(entry, (fields["$variables"],)) or {}).get(TOKEN_FILE_VARIABLE)
        token = self._read(str(file)) if file else ""
        if "--url" in words[:-1]:
            url = words[words.index("--url") + 1].rstrip("/")
            return self._judge_address(url if url.count("/") > 2 else url + Endpoint.NOTES, token)
        if not file:
            is_board = "--allow-ui-control" in words
            return (State.WORKS, "It may edit the board.") if is_board else (State.READ_ONLY, "It has no token.")
        if not token:
            return State.NO_TOKEN, f"{file} holds no token. {self._again}"
        return self._judge_grants(token) or (State.REVOKED, f"Its token is revoked or mistyped. {self._again}")

    def _judge_address(self, url: str, token: str) -> Verdict:
        if not re.match(r"http://(127\.0\.0\.1|localhost|\[::1\])(:\d+)?(/|\Z)", url):
            return State.UNCHECKED, "Its address is not a plain one of this machine, so it is not called from here."
        parts = urlsplit(url)
        if parts.path not in tuple(Endpoint):
            return State.WRONG_PATH, f"The endpoints are {' and '.join(Endpoint)}, not `{parts.path}`. {self._again}"
        if not token:
            return State.NO_TOKEN, f"It sends no `Authorization: Bearer` token. {self._again}"
        with IMPORT_LOCK:
            from muniment.gateway.clients import probe
        if not probe.is_muniment(url):
            return State.NOT_RUNNING, f"Muniment does not answer at {parts.netloc}. Start it with `muniment up`."
        tools = probe.tools_at(url, token) if _TOKEN.fullmatch(token) else None
        if tools is None:
            return State.REVOKED, f"Its token is revoked or mistyped. {self._again}"
        if not tools:
            return State.NOT_RUNNING, f"{url} lists no tools. Run `muniment status` in its vault."
        may_write = any(operations()[name].grant is not Grant.READ for name in tools if name in operations())
        return self._judge_grants(token) or (State.WORKS if may_write else State.READ_ONLY, f"{len(tools)} tools.")

    def _judge_grants(self, token: str) -> Verdict | None:
        """None for a token that this home does not know."""
        if (record := self._tokens.check(token)) is None:
            return None
        if record.grants:
            return State.WORKS, f"Its token {record.name} may: read, {', '.join(record.grants)}."
        return State.READ_ONLY, f"It works. To allow writes: `muniment token grant {record.name} propose board`."

    def _expand(self, reference: re.Match[str]) -> str:
        if reference["file"]:
            return self._read(reference["file"])
        return self._machine.environment.get(reference["braced"] or reference["bare"], "")

    def _read(self, name: str) -> str:
        file = self._machine.home / name.removeprefix("~/")
        with suppress(OSError, ValueError):
            if file.is_file():
                with file.open(encoding="utf-8-sig", errors="replace") as stream:
                    return stream.readline(200).strip()
        return ""


def _our_entries(table: Mapping[str, Any], key: Key = ()) -> Iterator[tuple[Key, str, Mapping[str, Any]]]:
    """Whatever looks like a server of ours, under any key."""
    for name, value in table.items():
        if not isinstance(value, dict):
            continue
        if any(isinstance(value.get(field), str | list) for field in _SERVER_FIELDS):
            is_our_program = any(Path(word).name == "muniment" for word in _words(value.get("command", ""))[:1])
            if is_our_program or "muniment" in name.lower() or _OUR_TOKEN.search(str(value)):
                yield key, name, value
        elif len(key) < _DEEPEST_KEY:
            yield from _our_entries(value, (*key, name))


def _words(value: Any) -> list[str]:
    return list(map(str, value)) if isinstance(value, list) else [str(value)]
