"""The operations log: JSON lines that hold no content.

A record keeps its fixed message and the fields allowed below. Its arguments and an exception's text are left out,
since either could quote a file; the `debug` setting lets them in.
"""

import json
import logging
import resource
import sys
import threading
import traceback
from pathlib import Path

ALLOWED_FIELDS = ("operation", "outcome", "milliseconds", "vault", "job", "count", "port")


class ContentFreeFormatter(logging.Formatter):
    def __init__(self, debug: bool) -> None:
        super().__init__()
        self._debug = debug

    def format(self, record: logging.LogRecord) -> str:
        line: dict[str, object] = {"time": self.formatTime(record), "level": record.levelname, "from": record.name}
        if self._debug:
            line["event"] = record.getMessage()
        elif record.name.startswith("muniment."):
            line["event"] = record.msg
        line |= {field: getattr(record, field) for field in ALLOWED_FIELDS if hasattr(record, field)}
        if record.exc_info and (error := record.exc_info[1]):
            line["error"] = repr(error) if self._debug else type(error).__name__
            line["at"] = [f"{Path(at.filename).name}:{at.lineno}" for at in traceback.extract_tb(error.__traceback__)]
        return json.dumps(line)


def start_logging(debug: bool) -> None:
    """Log to standard error, which the embedded engine and its workers point at a file in the home."""
    handler = logging.StreamHandler()
    handler.setFormatter(ContentFreeFormatter(debug))
    logging.basicConfig(level=logging.WARNING, handlers=[handler], force=True)
    logging.getLogger("muniment").setLevel(logging.INFO)
    logging.captureWarnings(True)
    # Python itself would print an uncaught exception's text, and a core file would hold the keys and the files.
    sys.excepthook = lambda _, error, __: _log_uncaught(error)
    threading.excepthook = lambda uncaught: _log_uncaught(uncaught.exc_value)
    sys.unraisablehook = lambda uncaught: _log_uncaught(uncaught.exc_value)
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))


def _log_uncaught(error: BaseException | None) -> None:
    logging.getLogger(__name__).error("An exception was not caught", exc_info=error)
