"""The clients, as data: where each keeps its servers, and how it spells one. No other module asks which client it has.

A path starts with a place that `Machine` knows. In an entry, `$url` and the like are filled in by `entries.py`.
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

from muniment.shared.errors import NotFound

Entry = dict[str, Any]
Key = tuple[str, ...]

NO_FAIL = "--no-fail"

_PROGRAM: Entry = {"command": "$program", "args": "$arguments", "env": "$variables"}


@dataclass(frozen=True)
class Client:
    id: str
    title: str
    files: tuple[str, ...]
    """The first that exists is used, or else the first."""
    signs: tuple[str, ...]
    """Folders that show it to be installed."""
    http: Entry | None
    """None if it can only start programs."""
    stdio: Entry = field(default_factory=_PROGRAM.copy)
    key: Key = ("mcpServers",)
    newer_key: Key | None = None
    """Used in a file that has it already."""
    project_files: tuple[str, ...] = ()
    """These are checked, and never written."""
    program: str = ""
    file_reference: str = ""
    """How a header names a file to take the token from."""
    open_folder: str | None = None
    """How an argument names the folder that is open. Empty where servers are started in it, and None with no way."""
    mcp_options: tuple[str, ...] = ()
    """What `muniment mcp` is given when this client starts it."""
    each_tool: Entry = field(default_factory=dict)
    """What `$tools` holds under the name of each tool that reads."""
    text_only_name: str = ""
    """Its name as an MCP client, if it would show its model a result twice when sent structured content too."""
    trusted_folders: str = ""
    """The file of the folders that its user trusts, if it loads no server in any other."""
    skills: str = ""
    """Its folder of skills, if it does not read the common one."""

    def key_in(self, document: Mapping[str, Any]) -> Key:
        return self.newer_key if self.newer_key and table_at(document, self.newer_key) is not None else self.key


CLIENTS = (
    Client(
        "claude-code",
        "Claude Code",
        files=("{claude_state}/.claude.json",),
        signs=("{claude}",),
        http={"type": "http", "url": "$url", "headers": "$headers"},
        stdio={"type": "stdio", **_PROGRAM},
        project_files=(".mcp.json",),
        program="claude",
        open_folder="",
        skills="{claude}/skills",
    ),
    Client(
        "claude-desktop",
        "Claude Desktop",
        files=("{applications}/Claude/claude_desktop_config.json",),
        signs=("{applications}/Claude",),
        http=None,
    ),
    Client(
        "cursor",
        "Cursor",
        files=("{home}/.cursor/mcp.json",),
        signs=("{home}/.cursor",),
        http={"url": "$url", "headers": "$headers"},
        project_files=(".cursor/mcp.json",),
        program="cursor",
        open_folder="${workspaceFolder}",
    ),
    Client(
        "vscode",
        "VS Code",
        files=("{applications}/Code/User/mcp.json",),
        signs=("{applications}/Code",),
        http={"type": "http", "url": "$url", "headers": "$headers"},
        stdio={"type": "stdio", **_PROGRAM},
        key=("servers",),
        project_files=(".vscode/mcp.json",),
        program="code",
        open_folder="${workspaceFolder}",
    ),
    Client(
        "opencode",
        "OpenCode",
        files=("{xdg}/opencode/opencode.json", "{xdg}/opencode/opencode.jsonc"),
        signs=("{xdg}/opencode",),
        http={"type": "remote", "url": "$url", "headers": "$headers", "oauth": False},
        stdio={"type": "local", "command": "$command_line", "environment": "$variables"},
        key=("mcp",),
        newer_key=("mcp", "servers"),
        project_files=("opencode.json", "opencode.jsonc"),
        program="opencode",
        file_reference="{file:%s}",
        open_folder="",
    ),
    Client(
        "zed",
        "Zed",
        files=("{xdg_on_linux}/zed/settings.json",),
        signs=("{xdg_on_linux}/zed",),
        http={"url": "$url", "headers": "$headers"},
        key=("context_servers",),
        project_files=(".zed/settings.json",),
        program="zed",
        open_folder="",
    ),
    Client(
        "gemini",
        "Gemini CLI",
        files=("{gemini_home}/.gemini/settings.json",),
        signs=("{gemini_home}/.gemini",),
        http={"httpUrl": "$url", "headers": "$headers"},
        project_files=(".gemini/settings.json",),
        program="gemini",
        open_folder="",
        trusted_folders="{gemini_home}/.gemini/trustedFolders.json",
    ),
    Client(
        "codex",
        "Codex CLI",
        files=("{codex}/config.toml",),
        signs=("{codex}",),
        http={"url": "$url", "http_headers": "$headers", "tools": "$tools"},
        # Codex starts a program with few of its own variables. It waits a second for one that is not required, and
        # then begins without it. It does not begin at all if a required one fails, so ours must not.
        stdio={**_PROGRAM, "env_vars": "$inherited", "required": True, "startup_timeout_sec": 120, "tools": "$tools"},
        mcp_options=(NO_FAIL,),
        # For a model that it does not know, Codex cuts the middle out of any answer over 12 kB.
        each_tool={"output_token_limit": 25_000},
        text_only_name="codex-mcp-client",
        key=("mcp_servers",),
        project_files=(".codex/config.toml",),
        program="codex",
        open_folder="",
    ),
    Client(
        "windsurf",
        "Windsurf",
        files=("{home}/.codeium/windsurf/mcp_config.json", "{home}/.codeium/mcp_config.json"),
        signs=("{home}/.codeium",),
        http={"serverUrl": "$url", "headers": "$headers"},
        program="windsurf",
        file_reference="${file:%s}",
    ),
    Client(
        "devin",
        "Devin Desktop",
        files=("{xdg_on_linux}/devin/mcp_config.json",),
        signs=("{xdg_on_linux}/devin",),
        http={"url": "$url", "transport": "http", "headers": "$headers"},
        project_files=(".devin/mcp_config.json",),
        program="devin",
    ),
)


def find_client(name: str) -> Client:
    """By its id or its title, whatever the case and the dashes."""
    for client in CLIENTS:
        if _letters(name) in (_letters(client.id), _letters(client.title)):
            return client
    raise NotFound(f"There is no client named {name[:80]!r}. Pick one of: {', '.join(c.id for c in CLIENTS)}.")


def takes_text_only(names: Iterable[str]) -> bool:
    """`names` are what a caller calls itself. A version may follow a slash."""
    return any(name.partition("/")[0] == each.text_only_name != "" for name in names for each in CLIENTS)


def table_at(document: Mapping[str, Any], key: Key) -> Mapping[str, Any] | None:
    value: Any = document
    for name in key:
        value = value.get(name) if isinstance(value, Mapping) else None
    return value if isinstance(value, Mapping) else None


def _letters(name: str) -> str:
    return "".join(filter(str.isalnum, name.lower()))
