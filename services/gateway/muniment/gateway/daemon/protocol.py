"""What clients and the engine say to each other: one JSON object a line.

The engine speaks first, with its version. After that each request gets any number of `Working` replies, and then
`Done` or `Failed`. A client leaves by closing its side, and the engine closes the other when it has let go of
everything that the client held. For the last client, that includes Postgres.
"""

from typing import Any, Literal

from msgspec import Struct

from muniment.shared.errors import MunimentError

SOCKET_NAME = "engine.sock"
ALL_STAGES = None


class Open(Struct, tag=True):
    """Hold a vault for the rest of the session."""

    folder: str
    search_parents: bool = True
    when_missing: Literal["refuse", "create", "temporary"] = "refuse"
    serve: bool = False
    vectors: bool = False
    history: bool = False
    keywords: bool = False
    is_confirmed: bool = False
    """The owner means to make a vault even of a whole home folder or disk."""


class CatchUp(Struct, tag=True):
    """Bring the vault up to date."""

    stages: tuple[str, ...] | None = ()
    """The background stages to wait for as well, or `ALL_STAGES`."""
    rescan: bool = True
    """Look at every file, even if a watcher would tell what has changed."""
    summary: Literal["none", "short", "whole"] = "whole"
    """What to answer with. A short summary says only of the first few partly read files why they are."""


class Call(Struct, tag=True):
    name: str
    arguments: dict[str, Any] = {}


class Listen(Struct, tag=True):
    """Keep a port open for the rest of the session."""

    port: int


class OpenPorts(Struct, tag=True):
    """Ask which ports are open."""


class ServeMcp(Struct, tag=True):
    """After the reply, the rest of the session is MCP, one message a line."""

    token: str = ""
    allow_board: bool = False


Request = OpenPorts | Open | CatchUp | Call | Listen | ServeMcp


class Hello(Struct, tag=True):
    version: str


class Working(Struct, tag=True):
    step: str
    done: int
    total: int
    seconds_left: int | None = None


class Done(Struct, tag=True):
    text: str = ""
    notices: list[str] = []


class Failed(Struct, tag=True):
    error: str
    """The name of a class in `muniment.shared.errors`."""
    message: str

    @classmethod
    def of(cls, error: MunimentError) -> "Failed":
        # A feature's own kind of error keeps the exit code of the kind that it is derived from.
        kind = next(kind for kind in type(error).__mro__ if kind.__module__ == MunimentError.__module__)
        return cls(kind.__name__, str(error).encode(errors="replace").decode())


Reply = Hello | Working | Done | Failed
