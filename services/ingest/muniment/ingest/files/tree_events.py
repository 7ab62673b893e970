"""File events on systems other than Linux. They watch a whole tree with one handle, so there is nothing to prune."""

import os
import secrets
import tempfile
import threading
from collections.abc import Callable
from pathlib import Path

import watchfiles

from muniment.ingest.files.events import Events, Hints
from muniment.ingest.files.scan import Scanner
from muniment.shared.disk_spelling import as_on_disk

_MARKER_SECONDS = 1


class TreeEvents(Events):
    """Events arrive late, but in order. So once that of a marker file has come, those of all earlier saves have too."""

    def __init__(self, scanner: Scanner, wake: Callable[[], None]) -> None:
        super().__init__(scanner)
        self._wake = wake
        self._markers = tempfile.TemporaryDirectory(prefix="muniment-watch-", ignore_cleanup_errors=True)
        self._marker_folder = os.path.realpath(self._markers.name)
        self._changed = threading.Condition()
        self._hints: Hints = set()
        self._seen_markers: set[str] = set()
        self._stop = threading.Event()
        threading.Thread(target=self._listen, name="tree-events", daemon=True).start()

    def is_quiet(self) -> bool:
        return False

    def take(self, woken: set[int], is_asked: bool) -> Hints:
        is_complete = not is_asked or self._pass_marker()
        with self._changed:
            hints, self._hints = self._hints, set()
        return hints if is_complete else None

    def close(self) -> None:
        self._stop.set()
        self._markers.cleanup()

    def _pass_marker(self) -> bool:
        marker = Path(self._marker_folder, secrets.token_hex(8))
        with self._changed:
            self._seen_markers.clear()
            try:
                marker.touch()
            except OSError:  # The system has cleaned its temporary folder.
                return False
            has_come = self._changed.wait_for(lambda: str(marker) in self._seen_markers, _MARKER_SECONDS)
        marker.unlink(missing_ok=True)
        return has_come

    def _listen(self) -> None:
        # Events come in the disk's spelling, and a root is known by the one that its owner wrote.
        written = [Path(root.folder) for root in self.scanner.roots if os.path.isdir(root.folder)]
        roots = {as_on_disk(folder): folder for folder in written}
        batches = watchfiles.watch(
            self._marker_folder,
            *roots,
            watch_filter=None,
            debounce=200,
            step=5,
            stop_event=self._stop,
            rust_timeout=500,
            yield_on_timeout=True,
        )
        for number, batch in enumerate(batches):
            markers = {path for _, path in batch if path.startswith(self._marker_folder)}
            paths = {
                str(folder / Path(path).relative_to(on_disk))
                for _, path in batch
                for on_disk, folder in roots.items()
                if Path(path).is_relative_to(on_disk) and path not in markers
            }
            with self._changed:
                # The first batch shows that listening has begun. What changed before it sent no event.
                self._hints = None if number == 0 or self._hints is None else self._hints | paths
                self._seen_markers |= markers
                self._changed.notify_all()
            if paths or number == 0:
                self._wake()
