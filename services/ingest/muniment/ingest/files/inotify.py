"""Watch a vault on Linux, where each folder takes a watch of its own.

Recursive watchers spend watches on ignored folders, miss files in new ones and hide an overflow of the queue.
"""

import contextlib
import errno
import os
import re
import select
import threading
import time
from collections.abc import Iterator
from pathlib import PurePath
from typing import Self

from inotify_simple import Event, INotify, flags

from muniment.ingest.files.scan import Scan, Scanner

_CHANGES = flags.CREATE | flags.MODIFY | flags.ATTRIB | flags.DELETE | flags.MOVED_FROM | flags.MOVED_TO
_FOLDER_GONE = flags.DELETE_SELF | flags.MOVE_SELF | flags.UNMOUNT
_MASK = _CHANGES | flags.DELETE_SELF | flags.MOVE_SELF | flags.ONLYDIR | flags.DONT_FOLLOW | flags.EXCL_UNLINK
_QUIET_MILLISECONDS = 8
_LONGEST_BURST_SECONDS = 0.2


class FolderWatches:
    def __init__(self, scanner: Scanner, stop: threading.Event) -> None:
        self._scanner = scanner
        self._stop = stop
        self._inotify = INotify()
        self._folders: dict[int, str] = {}
        self._renewed: set[int] = set()
        self._exhausted: OSError | None = None
        self._mounts = _Mounts([root.folder for root in scanner.roots])
        self._stopped, alarm = os.pipe()
        threading.Thread(target=_close_when_set, args=(alarm, stop), name="watch-stop", daemon=True).start()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._inotify.close()
        self._mounts.close()
        os.close(self._stopped)

    def changes(self) -> Iterator[set[str] | None]:
        self._settle(self._scanner.scan_all(self._add))
        yield None
        while not self._stop.is_set():
            events, has_mounts_changed = self._next_burst()
            if has_mounts_changed or any(event.mask & flags.Q_OVERFLOW for event in events):
                self._settle(self._scanner.scan_all(self._add))
                yield None
            elif hints := self._follow(events):
                yield hints

    def _next_burst(self) -> tuple[list[Event], bool]:
        """Sleep until something happens, then gather events until they pause. Also tell of a mount or an unmount."""
        waiting = select.poll()
        waiting.register(self._inotify, select.POLLIN)
        waiting.register(self._stopped, select.POLLIN)
        waiting.register(self._mounts.descriptor, select.POLLPRI)
        has_mounts_changed = self._mounts.descriptor in dict(waiting.poll()) and self._mounts.has_changed()
        events: list[Event] = []
        deadline = time.monotonic() + _LONGEST_BURST_SECONDS
        while not self._stop.is_set() and (more := self._inotify.read(_QUIET_MILLISECONDS)):
            events += more
            if time.monotonic() > deadline:
                break
        return events, has_mounts_changed

    def _follow(self, events: list[Event]) -> set[str]:
        """The paths that the events name, once any new folders among them are watched."""
        files, reshaped = set(), set()
        for event in events:
            folder = self._folders.get(event.wd)
            if folder is None or event.mask & flags.IGNORED:
                continue
            path = os.path.join(folder, event.name) if event.name else folder
            if event.mask & (flags.ISDIR | _FOLDER_GONE) or self._scanner.changes_rules(path):
                reshaped.add(path)
            else:
                files.add(path)
        if reshaped:
            self._settle(self._scanner.scan_paths(reshaped, self._add))
        return {*filter(self._scanner.may_read, files), *filter(self._scanner.affected_by, reshaped)}

    def _add(self, folder: str) -> None:
        try:
            watch = self._inotify.add_watch(folder, _MASK)
        except OSError as error:
            # Any other failure means that the folder is gone or unreadable, and the scan reports that.
            if error.errno in (errno.ENOSPC, errno.ENOMEM):
                self._exhausted = error
        else:
            self._folders[watch] = folder
            self._renewed.add(watch)

    def _settle(self, scan: Scan) -> None:
        """Drop the watches of folders that the scan should have come to and did not."""
        if self._exhausted:
            raise self._exhausted
        for watch in self._folders.keys() - self._renewed:
            place = self._scanner.place_of(self._folders[watch])
            if place and scan.covers(place):
                del self._folders[watch]
                with contextlib.suppress(OSError):  # The watch of a deleted folder is gone already.
                    self._inotify.rm_watch(watch)
        self._renewed.clear()


class _Mounts:
    """The mounts in and above the roots. A file system that is mounted over a watched folder sends no event."""

    def __init__(self, roots: list[str]) -> None:
        self._roots = list(map(PurePath, roots))
        self._table = open("/proc/self/mountinfo", "rb", buffering=0)  # noqa: SIM115
        self.descriptor = self._table.fileno()
        self._known = self._read()

    def close(self) -> None:
        self._table.close()

    def has_changed(self) -> bool:
        earlier, self._known = self._known, self._read()
        return self._known != earlier

    def _read(self) -> list[bytes]:
        self._table.seek(0)
        return [line for line in self._table.read().splitlines() if self._touches_a_root(line.split(b" ")[4])]

    def _touches_a_root(self, escaped: bytes) -> bool:
        point = PurePath(os.fsdecode(re.sub(rb"\\([0-7]{3})", lambda code: bytes([int(code[1], 8)]), escaped)))
        return any(root.is_relative_to(point) or point.is_relative_to(root) for root in self._roots)


def _close_when_set(descriptor: int, event: threading.Event) -> None:
    event.wait()
    os.close(descriptor)
