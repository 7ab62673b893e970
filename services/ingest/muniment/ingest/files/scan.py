"""List the files of a vault's roots, with their stats: all of them, or those that a watcher named."""

import os
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from muniment.ingest.code.catalog import may_be_script
from muniment.ingest.files.drives import has_left, mount_above
from muniment.ingest.files.gitignore import IGNORE_FILE
from muniment.ingest.files.languages import reader_in
from muniment.ingest.files.omissions import Omissions, Rule
from muniment.ingest.files.patterns import comparable
from muniment.ingest.files.policy import FOLDER_MARKS, LICENCES
from muniment.ingest.files.sources import SOURCES_FILE
from muniment.ingest.files.walk import Findings, Selection, Walk, lost_root
from muniment.ingest.readers import may_have_reader
from muniment.shared.errors import Unavailable
from muniment.shared.links import Place
from muniment.shared.sources import FoundFile, Root

_DRIVE_AWAY = (
    "its drive seems not to be mounted, so its files stay as they were indexed; remove the folder to drop them"
)
_RULE_NAMES = {IGNORE_FILE, ".git", *FOLDER_MARKS, *LICENCES}


class Scan(NamedTuple):
    files: dict[Place, FoundFile]
    skipped: dict[Place, str]
    """What could not be read, with the reason. What the rules leave out is in `Scanner.omissions`."""
    subtrees: Collection[Place] | None
    """What was looked at. None is everything, even roots that are gone."""
    lost_sources: Collection[str] = ()
    """The roots that could not be looked at after all."""
    lost_folders: Collection[Place] = ()
    """The mount points inside roots whose drives have left."""

    def covers(self, place: Place) -> bool:
        """Whether absence from `files` means that this file is gone or now excluded."""
        if place.source in self.lost_sources or (self.lost_folders and _lies_in_any(place, self.lost_folders)):
            return False
        return self.subtrees is None or _lies_in_any(place, self.subtrees)


class Scanner:
    """Several threads may share one.

    `before_listing` lets a watcher subscribe to each folder before it is read, so that no change falls in between.
    `devices` tells, by folder, on which device each root, and each drive that is mounted in one, last had files.
    """

    def __init__(self, roots: Sequence[Root], devices: Mapping[str, int] = {}) -> None:
        self.roots = roots
        self.devices = {folder: device for folder, device in devices.items() if self.place_of(folder)}
        self.omissions = Omissions()
        self._outer_rules: dict[str, set[Place]] = {}
        self._repositories: frozenset[Place] = frozenset()

    def scan_all(self, before_listing: Callable[[str], None] | None = None) -> Scan:
        findings = self._walk([Place(root.source, "") for root in self.roots], before_listing)
        return self._scan_of(findings, None)

    def scan_paths(self, absolute_paths: Iterable[str], before_listing: Callable[[str], None] | None = None) -> Scan:
        subtrees = {place for path in absolute_paths for place in self.affected_by(path)}
        findings = self._walk(subtrees, before_listing)
        return self._scan_of(findings, subtrees)

    def scan_readable_roots(self, before_listing: Callable[[str], None] | None = None) -> Scan:
        """Unlike other scans, this raises `Unavailable` only for the vault's own root, which names the others."""
        lost = self.lost_sources() - {self.roots[0].source}
        findings = self._walk(
            [Place(root.source, "") for root in self.roots if root.source not in lost], before_listing
        )
        return self._scan_of(findings, None, lost)

    def lost_sources(self) -> set[str]:
        lost = set()
        for root in self.roots:
            try:
                self._walk_root(root, {}, Findings())
            except Unavailable:
                lost.add(root.source)
        return lost

    def place_of(self, absolute_path: str) -> Place | None:
        """The innermost root that holds a path, and the path there."""
        for root in sorted(self.roots, key=lambda root: -len(root.folder)):
            prefix = os.path.join(root.folder, "")
            if absolute_path == root.folder or absolute_path.startswith(prefix):
                return Place(root.source, comparable(absolute_path[len(prefix) :]).replace(os.sep, "/"))
        return None

    def reader_of(self, place: Place) -> str | None:
        """None for a kind of file that is not indexed, and for a script whose language only its first line tells."""
        return next((reader_in(root, place.path) for root in self.roots if root.source == place.source), None)

    def may_have_reader(self, place: Place) -> bool:
        return bool(self.reader_of(place)) or may_be_script(place.path)

    def admission(self, all_tracked: bool = False) -> Callable[[Place], bool]:
        """Tells whether the rules would let in a file at a place. It reads each ignore file once, so do not keep it."""
        walks = {root.source: self._new_walk(root, Findings(), all_tracked) for root in self.roots}
        return lambda place: place.source in walks and walks[place.source].admits(place.path)

    def repository_folders(self) -> set[str]:
        """The roots, and the folders in them where a scan has met a repository."""
        folders = {root.source: root.folder for root in self.roots}
        return {*folders.values(), *(os.path.join(folders[place.source], place.path) for place in self._repositories)}

    def outer_rule_files(self) -> list[str]:
        """The files outside the walked folders that scans have obeyed, or would obey if they were there."""
        return list(self._outer_rules)

    def changes_rules(self, absolute_path: str) -> bool:
        return os.path.basename(absolute_path) in _RULE_NAMES or absolute_path in self._outer_rules

    def may_read(self, absolute_path: str) -> bool:
        """A quick test of a file's name, which spares a scan for each line that some program adds to its log."""
        place = self.place_of(absolute_path)
        if place is None or ".git" in place.path.split("/"):
            return False
        if place.path == SOURCES_FILE or self.may_have_reader(place) or os.path.islink(absolute_path):
            return True
        # Of a file that is not read, only its coming and going need a scan.
        self.omissions.note_save(place)
        return (place in self.omissions) != os.path.lexists(absolute_path)

    def symlinks(self) -> list[tuple[Place, Place]]:
        """Each link to a folder or a readable file in a root, with the place of its target."""
        links = sorted(self.omissions.of(Rule.SECOND_NAME).items())
        targets = ((at, self.place_of(to.location)) for at, to in links if to.is_folder or may_have_reader(to.location))
        return [(link, target) for link, target in targets if target]

    def affected_by(self, absolute_path: str) -> set[Place]:
        """The subtrees in which a change at this path can add or remove files."""
        places = set(self._outer_rules.get(absolute_path, ()))
        folder, name = os.path.split(absolute_path)
        changed = folder if name in _RULE_NAMES else absolute_path
        if place := self.place_of(changed):
            places.add(place)
        inside = os.path.join(changed, "")
        return places | {Place(root.source, "") for root in self.roots if root.folder.startswith(inside)}

    def why_not(self, absolute_path: str) -> str | None:
        """Why a scan leaves this path out, or None if it does not."""
        place = self.place_of(absolute_path)
        if place is None:
            return "it lies outside every root of this vault"
        findings = self._walk([place])
        is_folder = os.path.isdir(absolute_path)
        if place in findings.files or (is_folder and findings.files):
            return None
        for holder in _upwards(place):
            omission = findings.omitted.get(holder)
            if reason := findings.skipped.get(holder) or (omission and omission.reason.text):
                return reason if holder == place else f"it lies in `{holder.path}`, and that is left out: {reason}"
        return "it holds no file that is indexed" if is_folder else "there is no such file"

    def _scan_of(self, findings: Findings, subtrees: Collection[Place] | None, lost: Collection[str] = ()) -> Scan:
        tops = {root.folder for root in self.roots}
        for file in findings.devices.values():
            if mounted := mount_above(file, tops):
                self.devices[mounted.folder] = mounted.device
        away = []
        for folder, device in list(self.devices.items()):
            if folder not in tops and (place := self.place_of(folder)) and place.source not in lost:
                if has_left(folder, device):
                    away.append(place)
                elif not os.path.ismount(folder):
                    self.devices.pop(folder, None)
        return Scan(findings.files, findings.skipped | dict.fromkeys(away, _DRIVE_AWAY), subtrees, lost, away)

    def _walk(self, subtrees: Collection[Place], before_listing: Callable[[str], None] | None = None) -> Findings:
        findings = Findings(before_listing)
        for root in self.roots:
            if paths := [place.path for place in subtrees if place.source == root.source]:
                self._walk_root(root, _selection(paths), findings)
        self.omissions.update(findings.omitted, findings.files, subtrees)
        self._repositories |= findings.repositories
        for location, governed in findings.outer_rules.items():
            self._outer_rules[location] = governed | self._outer_rules.get(location, set())
        return findings

    def _walk_root(self, root: Root, selection: Selection, findings: Findings) -> None:
        """A mount point whose drive has left looks like a folder that was emptied. Only its device tells them apart."""
        count = len(findings.files)
        walk = self._new_walk(root, findings)
        walk.run(selection)
        device = walk.device()  # Asked afterwards, in case the drive left halfway.
        if self.devices.get(root.folder, device) != device:
            self._new_walk(root, whole := Findings()).run(None)
            if not whole.files:
                raise lost_root(root, "it is empty, and its drive seems not to be mounted")
            self.devices[root.folder] = device
        elif len(findings.files) > count:
            self.devices[root.folder] = device
        elif selection is None:
            self.devices.pop(root.folder, None)

    def _new_walk(self, root: Root, findings: Findings, all_tracked: bool = False) -> Walk:
        return Walk(root, {each.folder for each in self.roots}, findings, all_tracked)


def _lies_in_any(place: Place, folders: Collection[Place]) -> bool:
    return any(holder in folders for holder in _upwards(place))


def _upwards(place: Place) -> Iterator[Place]:
    """A place, then each folder that holds it, up to the root."""
    yield place
    while place.path:
        place = Place(place.source, place.path.rpartition("/")[0])
        yield place


def _selection(paths: Collection[str]) -> Selection:
    if "" in paths:
        return None
    top: dict[str, Selection] = {}
    for path in paths:
        *folders, name = path.split("/")
        level: Selection = top
        for folder in folders:
            level = None if level is None else level.setdefault(folder, {})
        if level is not None:
            level[name] = None
    return top
