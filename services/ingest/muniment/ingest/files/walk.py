"""Walk one root, or chosen paths in it, and decide about each entry. Scans, the watcher and `why` all come here."""

import os
from collections.abc import Callable, Collection
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from muniment.ingest.code.catalog import SCRIPT_LINE_BYTES, may_be_script, script_reader_for
from muniment.ingest.files import gitignore, policy
from muniment.ingest.files.gitignore import IGNORE_FILE, GitIndex, IgnoreFiles
from muniment.ingest.files.languages import reader_in
from muniment.ingest.files.omissions import Omission, Reason, Rule
from muniment.ingest.files.patterns import comparable, parse_patterns
from muniment.ingest.notes.catalog import suits_role
from muniment.ingest.readers import may_have_reader
from muniment.shared.errors import Unavailable
from muniment.shared.git.heads import find_top, is_linked_worktree
from muniment.shared.links import Place
from muniment.shared.sources import FoundFile, Root, Stat

Selection = dict[str, "Selection | None"] | None
"""The names to visit in a folder, each with the selection beneath it. None is everything."""

Entries = dict[str, os.DirEntry[str]]

_UNKNOWN_KIND = Reason(Rule.UNKNOWN_KIND, "it is no kind of file that is read")
_NO_SCRIPT = Reason(Rule.UNKNOWN_KIND, "it has no suffix, and no `#!` line of a language that is read")


class Findings:
    """What a walk reports to."""

    def __init__(self, before_listing: Callable[[str], None] | None = None) -> None:
        self.files: dict[Place, FoundFile] = {}
        self.skipped: dict[Place, str] = {}
        """What should have been read and could not be."""
        self.omitted: dict[Place, Omission] = {}
        """What the rules leave out."""
        self.outer_rules: dict[str, set[Place]] = {}
        """Ignore files outside the walked folders, and git's index, each with the paths that it governs."""
        self.repositories: set[Place] = set()
        self.devices: dict[int, str] = {}
        """For each device that holds files, the location of one of them."""
        self.before_listing = before_listing or (lambda folder: None)


class _Folder(NamedTuple):
    location: str
    prefix: str
    """Its path in the root, ending with `/`. Empty for the root."""
    selection: Selection
    ignore_files: IgnoreFiles
    git_index: GitIndex | None = None
    included: bool = False
    closed: Reason | None = None
    """Why it is left out, when it is entered only on the way to something included."""
    ignored: Reason | None = None
    """Why git ignores it, when it is entered only for the tracked files in it."""


class Walk:
    def __init__(
        self, root: Root, root_folders: Collection[str], findings: Findings, all_tracked: bool = False
    ) -> None:
        """With `all_tracked`, every file counts as one that git tracks."""
        self._all_tracked = all_tracked
        self._root = root
        self._root_folders = root_folders
        self._findings = findings
        self._include = parse_patterns(comparable("\n".join(root.include))) or None
        self._exclude = parse_patterns(comparable("\n".join(root.exclude))) or None
        self._lies_in_forgotten = root.is_forgotten
        self._entered: dict[str, _Folder | None] = {}

    def run(self, selection: Selection) -> None:
        pending = [self._top(selection)]
        while pending:
            folder = pending.pop()
            try:
                entries = self._list(folder)
                folder = self._with_own_rules(folder, entries)
            except OSError as error:
                self._note_unreadable_folder(folder, error)
            else:
                pending += self._visit(folder, entries)

    def device(self) -> int:
        try:
            return os.stat(self._root.folder).st_dev
        except OSError as error:
            raise lost_root(self._root, error.strerror) from None

    def admits(self, path: str) -> bool:
        """Whether the rules would let in a file at this path, where there need not be one."""
        folder_path, _, name = path.rpartition("/")
        folder = self._enter(folder_path)
        return folder is not None and not self._why_file_is_out(folder, path, name)

    def _top(self, selection: Selection) -> _Folder:
        location = self._root.folder
        try:
            inherited = gitignore.inherited_ignore_files(location, lambda file: self._note_outer_rule(file, ""))
        except OSError as error:
            raise lost_root(self._root, error.strerror) from None
        return _Folder(location, "", selection, inherited, self._index_of(find_top(Path(location))))

    def _enter(self, path: str) -> _Folder | None:
        if path not in self._entered:
            above, _, name = path.rpartition("/")
            if not path:
                folder: _Folder | None = self._top(None)
            elif name not in (".", "..") and (parent := self._enter(above)):
                folder = self._subfolder(parent, os.path.join(parent.location, name), path, name)
            else:
                folder = None
            if folder and os.path.realpath(folder.location) == folder.location:
                try:
                    folder = self._with_own_rules(folder, self._list(folder))
                except (FileNotFoundError, NotADirectoryError):
                    pass
                except OSError:
                    folder = None
            self._entered[path] = folder
        return self._entered[path]

    def _list(self, folder: _Folder) -> Entries:
        self._findings.before_listing(folder.location)
        with os.scandir(folder.location) as listing:
            entries = {entry.name: entry for entry in listing}
        if not folder.prefix:
            os.stat(os.path.join(folder.location, "."))  # A folder may be listable while nothing in it can be opened.
        if not "".join(entries).isascii():
            self._normalize_names(folder, entries)
        return entries

    def _normalize_names(self, folder: _Folder, entries: Entries) -> None:
        for spelled in sorted(entries):
            name = comparable(spelled)
            if name == spelled:
                continue
            entry = entries.pop(spelled)
            if name not in entries:
                entries[name] = entry
            elif folder.selection is None or name in folder.selection:
                self._skip(folder.prefix + name, "a second entry here has the same name in another encoding")

    def _note_unreadable_folder(self, folder: _Folder, error: OSError) -> None:
        if not folder.prefix:
            raise lost_root(self._root, error.strerror) from None
        if not isinstance(error, FileNotFoundError | NotADirectoryError):
            self._skip(folder.prefix[:-1], f"the folder cannot be read: {error.strerror}")

    def _with_own_rules(self, folder: _Folder, entries: Entries) -> _Folder:
        if folder.prefix and not folder.included and (reason := _why_marked(folder, entries)):
            self._omit(folder.prefix[:-1], reason, True, folder.location)
            return folder._replace(closed=reason)
        if ".git" in entries:
            # A repository answers to its own rules alone.
            files: IgnoreFiles = ()
            for location in gitignore.repository_excludes(folder.location):
                self._note_outer_rule(location, folder.prefix[:-1])
                files += gitignore.read_ignore_file(location, folder.prefix)
            folder = folder._replace(ignore_files=files, git_index=self._index_of(Path(folder.location)), ignored=None)
        if IGNORE_FILE in entries and not folder.included:
            own = gitignore.read_ignore_file(entries[IGNORE_FILE].path, folder.prefix)
            folder = folder._replace(ignore_files=own + folder.ignore_files)
        return folder

    def _visit(self, folder: _Folder, entries: Entries) -> list[_Folder]:
        """Record the files, and return the subfolders to enter."""
        subfolders = []
        for name in entries if folder.selection is None else folder.selection.keys() & entries.keys():
            entry, path = entries[name], folder.prefix + name
            if entry.is_dir(follow_symlinks=False):
                if subfolder := self._subfolder(folder, entry.path, path, name):
                    subfolders.append(subfolder)
            elif entry.is_symlink():
                self._visit_link(folder, entry, path, name)
            elif not (reader := reader_in(self._root, path)) and not may_be_script(path):
                # A build can leave many ignored files of no known kind, so git's index is not asked about each.
                reason = self._why_file_is_out(folder, path, name, asks_git=False)
                self._omit(path, reason or _UNKNOWN_KIND, False, entry.path)
            elif reason := self._why_file_is_out(folder, path, name):
                self._omit(path, reason, False, entry.path)
            elif reader := reader or _script_reader_of(entry):
                self._add_file(entry, path, reader)
            else:
                self._omit(path, _NO_SCRIPT, False, entry.path)
        return subfolders

    def _visit_link(self, folder: _Folder, entry: os.DirEntry[str], path: str, name: str) -> None:
        """A link is never followed, but it is told apart by where it leads."""
        target = os.path.realpath(entry.path)
        is_folder = os.path.isdir(target)
        reason = self._why_barred(path, name, is_folder) or self._why_passed_over(folder, entry.path, path, is_folder)
        self._omit(path, reason or self._where_link_leads(path, target, is_folder), is_folder, target)

    def _where_link_leads(self, path: str, target: str, is_folder: bool) -> Reason:
        if not os.path.exists(target):
            return Reason(Rule.DEAD_LINK, "it is a symbolic link that leads nowhere")
        if any(Path(target).is_relative_to(root) for root in self._root_folders):
            return Reason(Rule.SECOND_NAME, f"it is a symbolic link, and a second name of {target}")
        if not (is_folder or may_have_reader(path)):
            return Reason(Rule.DEFAULT, "it is a symbolic link to no kind of file that is read")
        step = "`muniment source add` on the folder that it leads to has it read"
        return Reason(Rule.OUTSIDE_LINK, f"it is a symbolic link to {target}, outside the vault's roots; {step}")

    def _subfolder(self, parent: _Folder, location: str, path: str, name: str) -> _Folder | None:
        if location in self._root_folders:
            return None
        if reason := self._why_barred(path, name, True):
            self._omit(path, reason, True, location)
            return None
        selection = None if parent.selection is None else parent.selection[name]
        if self._is_included(path, name, True):
            return _Folder(location, path + "/", selection, (), included=True)
        if reason := self._why_passed_over(parent, location, path, True):
            self._omit(path, reason, True, location)
            if not (self._include and self._include.leads_into(path)):
                return None
        ignored = _why_ignored(parent, path, name, True)
        return _Folder(location, path + "/", selection, parent.ignore_files, parent.git_index, False, reason, ignored)

    def _why_file_is_out(self, folder: _Folder, path: str, name: str, asks_git: bool = True) -> Reason | None:
        if reason := self._why_barred(path, name, False):
            return reason
        role = self._root.role
        if role != "both" and not suits_role(path, role):
            return Reason(Rule.CHOSEN, f"its root `{self._root.source}` has the role `{role}`")
        if self._include and self._is_included(path, name, False):
            return None
        return self._why_passed_over(folder, f"{folder.location}/{name}", path, False, asks_git)

    def _why_passed_over(
        self, folder: _Folder, location: str, path: str, is_folder: bool, asks_git: bool = True
    ) -> Reason | None:
        """The reasons that `include` overrides."""
        if folder.closed:
            return folder.closed
        name = path.rpartition("/")[2]
        if default := policy.why_skipped_by_default(name, is_folder):
            return Reason(Rule.DEFAULT, default)
        if not (reason := _why_ignored(folder, path, name, is_folder)):
            return None
        return None if self._is_tracked(folder.git_index if asks_git else None, location, path, is_folder) else reason

    def _is_tracked(self, index: GitIndex | None, location: str, path: str, is_folder: bool) -> bool:
        if index is None or self._all_tracked:
            return self._all_tracked
        # `git add --force` and `git rm --cached` change nothing but the index.
        self._findings.outer_rules.setdefault(index.location, set()).add(Place(self._root.source, path))
        try:
            return index.tracks(location, is_folder)
        except Unavailable as error:
            self._skip(path, f"an ignore pattern matches it, and it may be tracked: {error}")
            return False

    def _index_of(self, top: Path | None) -> GitIndex | None:
        if index := gitignore.git_index(top):
            self._findings.before_listing(os.path.dirname(index.location))
        return index

    def _why_barred(self, path: str, name: str, is_folder: bool) -> Reason | None:
        if self._root.forgotten and (self._lies_in_forgotten or self._root.has_forgotten(path)):
            return Reason(Rule.CHOSEN, "it was forgotten; `muniment erase forget --undo` lets it in again")
        rule = self._exclude and self._exclude.last_match(path, name, is_folder)
        if rule and not rule.negated:
            return Reason(Rule.CHOSEN, f"sources.json excludes it by `{rule.text}`")
        return Reason(Rule.PRIVATE, private) if (private := policy.why_private(name, is_folder)) else None

    def _is_included(self, path: str, name: str, is_folder: bool) -> bool:
        rule = self._include and self._include.last_match(path, name, is_folder)
        return bool(rule and not rule.negated)

    def _add_file(self, entry: os.DirEntry[str], path: str, reader: str) -> None:
        if not entry.is_file(follow_symlinks=False):
            self._skip(path, "it is not a regular file")
            return
        try:
            found = entry.stat(follow_symlinks=False)
        except FileNotFoundError:
            return
        except OSError as error:
            self._skip(path, f"the file cannot be read: {error.strerror}")
            return
        self._findings.devices.setdefault(found.st_dev, entry.path)
        if found.st_nlink > 1:  # A save under its other name is reported only to a watch on the file itself.
            self._findings.before_listing(entry.path)
        stat = Stat(found.st_size, found.st_mtime_ns, found.st_ctime_ns, found.st_ino)
        self._findings.files[Place(self._root.source, path)] = FoundFile(os.fsencode(entry.path), stat, reader)

    def _omit(self, path: str, reason: Reason, is_folder: bool, location: str) -> None:
        self._findings.omitted[Place(self._root.source, path)] = Omission(reason, is_folder, location)

    def _skip(self, path: str, reason: str) -> None:
        self._findings.skipped[Place(self._root.source, path)] = reason

    def _note_outer_rule(self, location: str, governed: str) -> None:
        self._findings.before_listing(os.path.dirname(location))
        self._findings.repositories.add(Place(self._root.source, governed))
        self._findings.outer_rules.setdefault(location, set()).add(Place(self._root.source, governed))


def lost_root(root: Root, why: str | None) -> Unavailable:
    return Unavailable(
        f"The root `{root.source}` ({root.folder}) cannot be read: {why}. "
        "Its files stay as they were indexed; restore the folder or remove it from sources.json."
    )


def _script_reader_of(entry: os.DirEntry[str]) -> str | None:
    with suppress(OSError):
        if entry.is_file(follow_symlinks=False):
            # A link or a pipe may have taken its place since it was listed.
            with open(os.open(entry, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK), "rb", buffering=0) as stream:
                return script_reader_for(stream.read(SCRIPT_LINE_BYTES) or b"")
    return None


def _why_ignored(folder: _Folder, path: str, name: str, is_folder: bool) -> Reason | None:
    if folder.ignored or not folder.ignore_files:
        return folder.ignored
    text = gitignore.why_ignored(folder.ignore_files, path, name, is_folder)
    return Reason(Rule.IGNORED, text) if text else None


def _why_marked(folder: _Folder, entries: Entries) -> Reason | None:
    if ".git" in entries and is_linked_worktree(Path(folder.location)):
        return Reason(Rule.DEFAULT, "it is a second git worktree, which is a vault of its own")
    if policy.is_vendored(folder.prefix[:-1], entries.keys()):
        return Reason(Rule.VENDORED, "it is a vendored library, with a licence of its own")
    return Reason(Rule.DEFAULT, text) if (text := policy.why_marked(entries.keys())) else None
