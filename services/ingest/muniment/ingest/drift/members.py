"""Whether a type or a module has a member of some name, by inheritance, re-export or assignment too."""

from enum import IntEnum

from muniment.ingest.code.definitions import WILDCARD, Form
from muniment.ingest.code.linker import CodeLinker
from muniment.ingest.code.linking.evaluator import Evaluator
from muniment.ingest.code.linking.files import EXTENSIONS, SCOPED_EXTENSIONS, SYMBOLS, Entity, File
from muniment.ingest.code.linking.values import UNKNOWN, Instance, Module, Role, Type, is_outside, type_name
from muniment.ingest.drift.code_text import CodeText
from muniment.shared.links import Place

_CATCH_ALLS = ("__getattr__", "__getattribute__", "method_missing", "__get", "__call", "__callStatic", "__index")
_EMPTY_BASES = {"ABC", "Generic", "Protocol", "object", "Object"}


class Presence(IntEnum):
    LACKING = 0
    UNKNOWABLE = 1
    """No definition shows it, but it may come from a dependency or be made at run time."""
    PRESENT = 2


class MemberCheck:
    def __init__(self, linker: CodeLinker, text: CodeText) -> None:
        self._linker = linker
        self._text = text

    def of(self, place: Place, key: str, name: str) -> Presence:
        """By the definitions alone. The empty key asks about the file as a module."""
        evaluator, file = self._linker.view(place)
        if not key:
            return self._in_module(evaluator, file, name)
        owner = file.by_key.get(key)
        if owner is None or owner.definition.form is not Form.TYPE:
            return Presence.UNKNOWABLE
        if has_member(evaluator, owner, name) or self._is_on_relative(evaluator, owner, name):
            return Presence.PRESENT
        return Presence.UNKNOWABLE if is_open_ended(evaluator, owner) else Presence.LACKING

    def may_be_made(self, place: Place, name: str) -> bool:
        """Whether a member that nothing defines may exist all the same. This searches all the code, so ask it last."""
        evaluator, file = self._linker.view(place)
        if name.startswith("__"):
            return True
        is_built_in = bool(evaluator.facts.builtin(file.rules, SYMBOLS, name))
        # What is used, yet defined nowhere, comes from a macro, the compiler or the running program.
        if not (is_built_in or evaluator.facts.get(SYMBOLS, name)) and self._text.has_word(name):
            return True
        if file.rules.is_dynamic:
            # A module of Ruby's can be mixed into anything as the program runs.
            is_lent = any(each.definition.owner.startswith("module:") for each in evaluator.facts.get(SYMBOLS, name))
            return is_lent or self._text.quotes(name, place) or self._text.attaches(name)
        # A test that used a member which is gone would not compile.
        return is_built_in or (not evaluator.facts.get(SYMBOLS, name) and self._text.tests_have_word(name))

    def is_in_scope_somewhere(self, name: str) -> bool:
        """Whether some file still has a meaning for it, if only by importing it from a dependency."""
        return any(self.of(place, "", name) is Presence.PRESENT for place in self._text.code_files_with(name))

    def _in_module(self, evaluator: Evaluator, file: File, name: str) -> Presence:
        module, facts = Module((file.space, file.private_space)), evaluator.facts
        if found := {value for role in Role for value in evaluator.names.in_module(module, name, role)}:
            # An import of something that is gone leads to nothing known.
            return Presence.UNKNOWABLE if found == {UNKNOWN} else Presence.PRESENT
        if any(entity.definition.name == name and not entity.definition.owner for entity in file.entities):
            return Presence.PRESENT
        if any(facts.get(file.space, catch_all) for catch_all in _CATCH_ALLS):
            # This is the usual way to keep a deprecated name working.
            return Presence.PRESENT if self._text.quotes(name, file.place) else Presence.UNKNOWABLE
        may_export = facts.get(file.space, WILDCARD) and facts.get(SYMBOLS, name) and not file.rules.is_dynamic
        return Presence.UNKNOWABLE if may_export else Presence.LACKING

    def _is_on_relative(self, evaluator: Evaluator, owner: Entity, name: str) -> bool:
        """Pages about a type list what its extensions, inner types, subclasses, mixins and metaclass provide."""
        if evaluator.facts.get(EXTENSIONS, name) or evaluator.facts.get(SCOPED_EXTENSIONS, name):
            return True
        members = (each for each in evaluator.facts.get(SYMBOLS, name) if not each.file.is_test)
        for holder in filter(None, (each.file.by_key.get(each.definition.owner or "?") for each in members)):
            lender = holder.definition.name
            if holder.file is owner.file and holder.definition.owner == owner.definition.key:
                return True
            if holder.file is owner.file and (lender.endswith("Mixin") or self._is_metaclass(lender, owner.file)):
                return True
            bases = evaluator.types.ancestors(holder) if holder.definition.form is Form.TYPE else ()
            if any(isinstance(base, Instance) and base.entity is owner for base in bases):
                return True
        return False

    def _is_metaclass(self, name: str, file: File) -> bool:
        return self._text.file_has_word(file.place, f"metaclass={name}")


def has_member(evaluator: Evaluator, owner: Entity, name: str) -> bool:
    receivers = Instance(owner), Type(Instance(owner))
    return any(evaluator.members.inherent(receiver, name, role) for receiver in receivers for role in Role)


def is_open_ended(evaluator: Evaluator, owner: Entity) -> bool:
    """Whether a type can have members that the vault does not define."""
    bases = evaluator.types.ancestors(owner)
    if any(base is UNKNOWN or (is_outside(base) and type_name(base) not in _EMPTY_BASES) for base in bases):
        return True
    return any(has_member(evaluator, owner, catch_all) for catch_all in _CATCH_ALLS)
