"""Judge a name that no symbol has for certain: is it this vault's code, gone, or something else altogether?

A name counts as gone only if the code no longer has the word, or if its owner is surely ours and surely lacks it.
"""

import builtins
import sys
from collections.abc import Callable, Container, Iterable
from functools import cache

from muniment.ingest.code.definitions import Form
from muniment.ingest.drift.code_text import CodeText
from muniment.ingest.drift.members import MemberCheck, Presence
from muniment.ingest.drift.results import Absent
from muniment.ingest.drift.samples import is_sample_path
from muniment.ingest.linkers import VaultLinker
from muniment.ingest.notes.symbol_names import Target
from muniment.shared.links import Place
from muniment.shared.notes import Mention, MentionForm
from muniment.shared.outline import qualified_name

_FILE_ENDINGS = {"com", "lock", "mod", "org", "xml"}
_FEW_FILES = 3
_REFERENCES = (MentionForm.ROLE, MentionForm.DEFINITION)
_SOURCE_FOLDERS = {"src", "lib", "app", "java", "kotlin", "python", "packages", "pkg", "internal"}


class NameCheck:
    def __init__(self, linker: VaultLinker, text: CodeText, departed: Container[str], labels: Iterable[str]) -> None:
        """`departed` holds the bare names that history has seen go, and `labels` those that directives define."""
        self._linker = linker
        self._text = text
        self._departed = departed
        self._labels = {part for label in labels for part in label.split(".")}
        self._check = MemberCheck(linker.code, text)
        self._members: Callable[[Place, str, str], Presence] = cache(self._check.of)
        self.makeup: Callable[[Place, str], tuple[list[str], int]] = cache(self._find_makeup)
        self._is_in_scope_somewhere = cache(self._check.is_in_scope_somewhere)
        self._owners: Callable[[str, str], list[Target]] = cache(self._find_owners)

    def qualified(self, mention: Mention, name: str) -> Absent | None:
        """Find the longest start of a dotted name that exists, and ask it for the next part."""
        parts = name.split(".")
        if parts[-1] in _FILE_ENDINGS and mention.text == name and not mention.kind:
            return None
        for count in range(len(parts) - 1, 0, -1):
            if owners := self._owners(".".join(parts[:count]), mention.module):
                return self._in_owners(mention, parts[: count + 1], owners)
        if parts[0] in sys.stdlib_module_names:
            return None
        # Prose calls an instance after its class, so `response.next` may be `Response.next`.
        owners = self._owners(parts[-2].title().replace("_", ""), "") if parts[-1] in self._departed else []
        if any(self._members(*owner, parts[-1]) is Presence.PRESENT for owner in owners):
            return None
        return self._for_history(mention, name, is_doubtful=True) if owners else self._if_unspoken(mention, name, False)

    def in_file(self, mention: Mention, name: str, place: Place) -> Absent | None:
        """For `path#name`, and for an id."""
        _, file = self._linker.code.view(place)
        if any(entity.definition.name == name.rpartition(".")[2] for entity in file.entities) and "." not in name:
            return None
        if "." in name and self._owners(name.rpartition(".")[0], ""):
            return self.qualified(mention, name)
        return Absent(mention.line, mention.text, name, f"{place.path} does not define it.", owner=place)

    def bare(self, mention: Mention, beside: Place | None) -> Absent | None:
        """`beside` is a file that the note names as its home."""
        name = mention.name
        if (beside is None and name not in self._departed) or name in vars(builtins) or name in sys.stdlib_module_names:
            return None
        if self._text.has_word(name) or (beside and self._text.file_has_word(beside, name)):
            # Callers may outlive what they call. In a string, it names a tool, a command or a setting.
            is_left_over = name in self._departed and not self._is_in_scope_somewhere(name)
            is_left_over = is_left_over and not (name.islower() and self._text.quotes(name))
            return Absent(mention.line, mention.text, name, is_doubtful=True) if is_left_over else None
        evidence = f"It is named beside {beside.path}, and no code has it." if beside else ""
        return Absent(mention.line, mention.text, name, evidence, owner=beside)

    def is_member(self, owner: str, mention: Mention) -> bool:
        owners = self._owners(owner, mention.module)
        return any(self._members(*each, mention.name) is Presence.PRESENT for each in owners)

    def _find_makeup(self, place: Place, key: str) -> tuple[list[str], int]:
        """The keys of a type's constructors, and how many members it has."""
        _, file = self._linker.code.view(place)
        owner = file.by_key.get(key)
        if owner is None or owner.definition.form is not Form.TYPE:
            return [], 0
        members = [
            each.definition for each in file.entities if each.definition.owner == key and each.definition.is_symbol
        ]
        return [each.key for each in members if each.name == file.rules.constructor], len(members)

    def _in_owners(self, mention: Mention, parts: list[str], owners: list[Target]) -> Absent | None:
        name, (place, key) = ".".join(parts), owners[0]
        spellings = [parts[-1], *(parts[-1] + mark for mark in "!?" if mark in mention.text)]
        presence = max(self._members(*owner, each) for owner in owners for each in spellings)
        if presence is Presence.PRESENT:
            return None
        is_type = key and parts[-2].lstrip("_")[:1].isupper()
        if presence is Presence.UNKNOWABLE or not (is_type or self._is_surely_module(mention, parts, place)):
            return self._if_unspoken(mention, name, is_doubtful=True)
        # A namespace that many files add to is open to other packages too.
        is_open = is_type and parts[-1][0].isupper() and len({each.place for each in owners}) > _FEW_FILES
        if is_open or self._has_doubt(mention, parts, owners[0]):
            return self._for_history(mention, name, is_doubtful=True)
        holder = f"{qualified_name(key)} in {place.path}" if key else place.path
        evidence, is_weak = f"{holder} has no {parts[-1]}.", self._is_circumstantial(mention, parts, place)
        return Absent(mention.line, mention.text, name, evidence, owner=place, is_circumstantial=is_weak)

    def _is_circumstantial(self, mention: Mention, parts: list[str], place: Place) -> bool:
        """A word that the code has elsewhere may be mixed in, and a file's name is anyone's: `errors.Is`."""
        if mention.form in _REFERENCES:
            return parts[-2][0].isupper() and self._text.has_word(parts[-1])
        is_of_package = parts[0] in place.path.split("/")[:-1] and parts[1][0].isupper()
        return (len(parts) == 2 and parts[0][0].islower() and not is_of_package) or self._text.has_word(parts[-1])

    def _has_doubt(self, mention: Mention, parts: list[str], owner: Target) -> bool:
        """The cheapest reasons are tried first."""
        place, key = owner
        if is_sample_path(place.path) or ("\\" in mention.text and not place.path.endswith(".php")):
            return True
        if self._is_figure_of_speech(mention, parts[-1], owner) or self._check.may_be_made(place, parts[-1]):
            return True
        # An instance is often called after its package.
        if len(parts) == 2 and parts[0][0].islower() and parts[1][0].islower() and self._text.has_word(parts[1]):
            return True
        # A capitalised member is often a type that goes with its owner.
        if parts[-1][0].isupper() and not parts[-1].isupper() and self._text.file_has_word(place, parts[-1]):
            return True
        return not key and self._text.quotes(".".join(parts))

    def _is_figure_of_speech(self, mention: Mention, member: str, owner: Target) -> bool:
        """Sphinx's names are labels first. Manuals file options under a class, and loose things under a module."""
        if mention.form is MentionForm.ROLE and member in self._labels:
            return True  # It leads to a directive, and that is judged by itself.
        if mention.form not in _REFERENCES:
            return False
        if not owner.key:
            # A class that is described by hand is often only the shape that users' own classes must have.
            return mention.form is MentionForm.DEFINITION and (mention.kind == "class" or self._text.has_word(member))
        # What a field or a proxy hands out is described under the class that users know.
        is_loose = mention.kind == "attr" or mention.form is MentionForm.DEFINITION
        return is_loose and self._text.file_has_word(owner.place, member)

    def _is_surely_module(self, mention: Mention, parts: list[str], place: Place) -> bool:
        """Variables, loggers, domains and other libraries' modules are spelled like this vault's modules."""
        member = parts[-1]
        looks_like_code = mention.kind or mention.form in _REFERENCES or "_" in member or member[0].isupper()
        if not looks_like_code or parts[0] in sys.stdlib_module_names:
            return False
        folders = place.path.split("/")[:-1]
        if parts[0] in folders and _SOURCE_FOLDERS.issuperset(folders[: folders.index(parts[0])][-1:]):
            return True
        is_shallow = len(folders) <= 1 or _SOURCE_FOLDERS.issuperset(folders[:-1])
        return is_shallow and not self._owners(parts[0].title(), "") and not self._text.has_word(member)

    def _if_unspoken(self, mention: Mention, name: str, is_doubtful: bool) -> Absent | None:
        """With no sure owner, history must have seen the name go, and the code must have lost a part of it."""
        absent = self._for_history(mention, name, is_doubtful)
        return absent if absent and not all(map(self._text.has_word, name.split(".")[-2:])) else None

    def _for_history(self, mention: Mention, name: str, is_doubtful: bool) -> Absent | None:
        was_here = name.rpartition(".")[2] in self._departed
        return Absent(mention.line, mention.text, name, is_doubtful=is_doubtful) if was_here else None

    def _find_owners(self, name: str, module: str) -> list[Target]:
        """Whatever a dotted name can be, a type before a module."""
        for kind in ("class", "module") if "." in name or not name[0].islower() else ("module",):
            mention = Mention(name, 0, name, MentionForm.ROLE, kind, module=module)
            targets = self._linker.notes.meaning_of_name(mention).targets
            if found := [each for each in targets if "." in name or "." not in qualified_name(each.key)]:
                return found
        return []
