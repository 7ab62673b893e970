"""Tell when a vault's files may have changed. What is reported is a hint: the scan looks at the disk."""

import logging
import sys
import threading
import time
from collections.abc import Callable, Iterator

from muniment.ingest.files.scan import Scan, Scanner
from muniment.shared.errors import Unavailable

OnChange = Callable[[set[str] | None], None]

_POLL_SECONDS = 1.0
_POLL_REST_PER_SCAN = 20
_RECHECK_SECONDS = 60.0
log = logging.getLogger(__name__)


def watch(
    scanner: Scanner, on_change: OnChange, stop: threading.Event, poll: bool, warn: Callable[[str], None]
) -> None:
    """Block until `stop` is set, reporting absolute paths, or None when anything may have changed.

    None also comes once watching has begun, which covers the time since the caller's own scan.
    """
    while not stop.is_set():
        try:
            (_poll if poll else _listen)(scanner, on_change, stop)
        except Unavailable:
            on_change(None)
            _wait_for_roots(scanner, stop)
        except OSError as error:
            warn(
                f"Folders cannot be watched ({error.strerror}), so they are polled and edits show later. "
                "On Linux, raise fs.inotify.max_user_watches and fs.inotify.max_user_instances."
            )
            poll = True
        except Exception:  # Were this thread to end, the index would go stale and still claim to be ready.
            log.exception("Watching failed")
            on_change(None)
            stop.wait(_POLL_SECONDS)
            poll = True


def _listen(scanner: Scanner, on_change: OnChange, stop: threading.Event) -> None:
    if sys.platform == "linux":
        from muniment.ingest.files.inotify import FolderWatches

        with FolderWatches(scanner, stop) as watches:
            for hints in watches.changes():
                on_change(hints)
    else:
        _listen_to_trees(scanner, on_change, stop)


def _listen_to_trees(scanner: Scanner, on_change: OnChange, stop: threading.Event) -> None:
    """Other systems watch a whole tree with one handle, so there is nothing to prune.

    They drop events under load, and watchfiles does not pass that on. Nor is an ignore file above a root watched.
    So the trees are also compared now and then.
    """
    import watchfiles

    looks = _looks(scanner, _RECHECK_SECONDS)
    _, next_look = next(looks)
    folders = [root.folder for root in scanner.roots]
    batches = watchfiles.watch(
        *folders, watch_filter=None, debounce=200, step=10, stop_event=stop, rust_timeout=500, yield_on_timeout=True
    )
    for number, batch in enumerate(batches):
        has_changed = number == 0
        if time.monotonic() > next_look:
            differs, next_look = next(looks)
            has_changed |= differs
        if has_changed or batch:
            on_change(None if has_changed else {path for _, path in batch})


def _poll(scanner: Scanner, on_change: OnChange, stop: threading.Event) -> None:
    for differs, next_look in _looks(scanner, _POLL_SECONDS):
        if differs:
            on_change(None)
        if stop.wait(next_look - time.monotonic()):
            return


def _looks(scanner: Scanner, least_seconds: float) -> Iterator[tuple[bool, float]]:
    """Each step scans, and tells whether anything differs from the last scan, and when to look again."""
    previous: Scan | None = None
    while True:
        started = time.monotonic()
        scan = scanner.scan_all()
        ended = time.monotonic()
        yield scan != previous, ended + max(least_seconds, _POLL_REST_PER_SCAN * (ended - started))
        previous = scan


def _wait_for_roots(scanner: Scanner, stop: threading.Event) -> None:
    while not stop.wait(_POLL_SECONDS) and scanner.lost_sources():
        pass
