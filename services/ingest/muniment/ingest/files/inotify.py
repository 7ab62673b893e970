"""Watch a vault on Linux, where each folder takes a watch of its own.

Recursive watchers spend watches on ignored folders, miss files in new ones and hide an overflow of the queue.
When the system has no watch left for a folder, only that folder is polled.
"""

import contextlib
import errno
import math
import os
import re
import select
import time
from pathlib import PurePath

from inotify_simple import Event, INotify, flags

from muniment.ingest.files.events import Events, Hints, differences, next_poll
from muniment.ingest.files.scan import Scan, Scanner

_CHANGES = flags.CREATE | flags.MODIFY | flags.ATTRIB | flags.DELETE | flags.MOVED_FROM | flags.MOVED_TO
_FOLDER_GONE = flags.DELETE_SELF | flags.MOVE_SELF | flags.UNMOUNT
_MASK = _CHANGES | flags.CLOSE_WRITE | flags.DELETE_SELF | flags.MOVE_SELF | flags.DONT_FOLLOW | flags.EXCL_UNLINK
_QUIET_MILLISECONDS = 8
_LONGEST_BURST_SECONDS = 0.2


class FolderEvents(Events):
    def __init__(self, scanner: Scanner) -> None:
        super().__init__(scanner)
        self._inotify = INotify()
        self._watched: dict[int, str] = {}
        self._renewed: set[int] = set()
        self._unwatched: set[str] = set()
        """The tops of the subtrees that are polled."""
        self._last_poll: Scan | None = None
        self._mounts = _Mounts([root.folder for root in scanner.roots])
        self.descriptors = [(self._inotify.fileno(), select.POLLIN), (self._mounts.descriptor, select.POLLPRI)]

    def scan(self) -> Scan:
        scan = self.scanner.scan_readable_roots(self._add)
        self._prune(scan)
        return scan

    def is_quiet(self) -> bool:
        waiting = select.poll()
        waiting.register(self._inotify, select.POLLIN)
        return not (waiting.poll(0) or self._unwatched)

    def take(self, woken: set[int], is_asked: bool) -> Hints:
        """Gather events until they pause, so that a file is not read between two writes of one save."""
        events = self._inotify.read(0)
        deadline = time.monotonic() + _LONGEST_BURST_SECONDS
        while events and not _is_whole_save(events) and time.monotonic() < deadline:
            if not (more := self._inotify.read(_QUIET_MILLISECONDS)):
                break
            events += more
        has_mounts_changed = self._mounts.descriptor in woken and self._mounts.has_changed()
        hints = self._follow(events)
        if self._unwatched and (is_asked or time.monotonic() >= self.next_poll):
            hints |= self._poll()
        return None if has_mounts_changed or any(event.mask & flags.Q_OVERFLOW for event in events) else hints

    def close(self) -> None:
        self._inotify.close()
        self._mounts.close()

    def _follow(self, events: list[Event]) -> set[str]:
        """The paths that the events name, once any new folders among them are watched."""
        files, reshaped = set(), set()
        for event in events:
            folder = self._watched.get(event.wd)
            if folder is None or event.mask & flags.IGNORED:
                continue
            path = os.path.join(folder, event.name) if event.name else folder
            if event.mask & (flags.ISDIR | _FOLDER_GONE) or self.scanner.changes_rules(path):
                reshaped.add(path)
            else:
                files.add(path)
        if reshaped:
            self._prune(self.scanner.scan_paths(reshaped, self._add))
        return {*filter(self.scanner.may_read, files), *filter(self.scanner.affected_by, reshaped)}

    def _poll(self) -> set[str]:
        """The scan also tries again for a watch on each folder."""
        folders, self._unwatched, started = self._unwatched, set(), time.monotonic()
        self.next_poll, self.shortage = math.inf, None
        earlier, self._last_poll = self._last_poll, self.scanner.scan_paths(folders, self._add)
        self._prune(self._last_poll)
        hints = differences(earlier, self._last_poll)
        if self._unwatched:
            self.next_poll = next_poll(started)
        else:
            self._last_poll = None
        return folders if hints is None else hints

    def _add(self, folder: str) -> None:
        """This may also be a file with several hard links. A save through another link tells only the file itself."""
        try:
            watch = self._inotify.add_watch(folder, _MASK)
        except OSError as error:
            # Any other failure means that the folder is gone or unreadable, and the scan reports that.
            if error.errno in (errno.ENOSPC, errno.ENOMEM):
                self._do_without_watch(folder, error)
        else:
            self._watched[watch] = folder
            self._renewed.add(watch)

    def _do_without_watch(self, folder: str, error: OSError) -> None:
        """Git's own folder holds rules for its whole work tree, and so does one outside the roots for all of them."""
        top = f"{folder}/".partition("/.git/")[0].removesuffix("/")
        for each in [top] if self.scanner.place_of(top) else [root.folder for root in self.scanner.roots]:
            if self._unwatched.isdisjoint(map(str, PurePath(each).parents)):
                self._unwatched.add(each)
        self.next_poll, self.shortage = min(self.next_poll, next_poll(time.monotonic())), error

    def _prune(self, scan: Scan) -> None:
        """Drop the watches of folders that the scan should have come to and did not."""
        for watch in self._watched.keys() - self._renewed:
            place = self.scanner.place_of(self._watched[watch])
            if place and scan.covers(place):
                del self._watched[watch]
                with contextlib.suppress(OSError):  # The watch of a deleted folder is gone already.
                    self._inotify.rm_watch(watch)
        self._renewed.clear()


def _is_whole_save(events: list[Event]) -> bool:
    """One file was written in place, and then closed."""
    last = events[-1]
    return last.mask == flags.CLOSE_WRITE and set(events[:-1]) == {last._replace(mask=flags.MODIFY)}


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
