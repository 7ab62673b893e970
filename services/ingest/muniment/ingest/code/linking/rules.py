"""What the linker needs to be told about a language. Each language's `rules.py` has a subclass as its `RULES`.

A *space* is a module, package or namespace: a string that names a set of top-level definitions. A file's public
definitions go into the space that its rules give it, and its private ones into a space of its own, `file_space`.
"""

from collections.abc import Callable, Collection, Hashable, Sequence
from pathlib import Path
from typing import Any, ClassVar, NamedTuple, Protocol

from muniment.ingest.code.definitions import Definition
from muniment.shared.links import Place


class Manifest(NamedTuple):
    place: Place
    settings: dict[str, Any]


class Project(Protocol):
    """The only way in which rules may learn about other files. Every question is recorded."""

    def remember(self, function: Callable[..., Sequence[str]], *arguments: Hashable) -> Sequence[str]:
        """The result of `function(project, *arguments)`, computed once for all the files that ask."""

    def has_space(self, space: str) -> bool:
        """Whether a file lies in this space, or in one that `Rules.parent` puts below it."""

    def files_in(self, space: str) -> list[Place]: ...

    def spaces_of(self, place: Place) -> list[str]:
        """The space of this file's public definitions, if there is such a file."""

    def includes_of(self, place: Place) -> list[str]:
        """The paths that this file includes, as they are written."""

    def files_named(self, filename: str) -> list[Place]:
        """The files of this family, in any folder and root, with this last part."""

    def files_defining(self, name: str) -> list[Place]:
        """The files of this family that have a symbol of this name."""

    def manifest(self, place: Place) -> Manifest | None: ...

    def manifests_above(self, place: Place, filename: str) -> list[Manifest]:
        """The manifests of this name in the file's folder and the folders above it, nearest first.

        The name may be `*` and a suffix.
        """

    def packages(self, name: str) -> list[Manifest]:
        """The manifests that give this as their `name`."""


def file_space(place: Place) -> str:
    return f"{place.source}:{place.path}"


class Rules:
    """The defaults suit a language with dotted namespaces that are declared in its files."""

    family: ClassVar[str]
    """Languages of one family see each other's definitions. No edge leaves a family."""
    kin: ClassVar[str] = ""
    """Within a family, a guess by name stays among the languages that have the same value here."""
    prelude: ClassVar[Path | None] = None
    """Signatures from the standard library, in the language itself. They carry types along, but get no edges.

    A name from outside the vault is looked for here by its last part. Name it like `prelude.java.txt`.
    """
    separator: ClassVar[str] = "."
    """What joins the name of a space to the space that it lies in. It is empty if spaces do not nest."""
    constructor: ClassVar[str] = "<init>"
    """The member whose parameters a call of the type fills."""
    root_type: ClassVar[str] = ""
    """The outside type from which all others derive."""
    array_type: ClassVar[str] = ""
    """The outside type whose instance may be passed for all of a variadic parameter's arguments."""
    call_member: ClassVar[str] = ""
    """The member that runs when an instance is called."""
    index_member: ClassVar[str] = ""
    unwrap_member: ClassVar[str] = ""
    """The member through which `Unwrap` gets at what a smart pointer of the vault's holds."""
    iteration_members: ClassVar[Sequence[str]] = ()
    """The members to call, one on the result of the other, to get an element."""
    wrapper_types: ClassVar[Collection[str]] = ()
    """Outside types from which `Unwrap` takes the first type argument."""
    pointer_types: ClassVar[Collection[str]] = ()
    """Outside types that also have the members of their first type argument."""
    function_type: ClassVar[str] = ""
    """If functions are objects, the prelude's type whose members they have besides their own."""
    whole_export: ClassVar[str] = ""
    """The name under which a module defines the value that importing it gives."""
    has_overloads: ClassVar[bool] = False
    """Whether a method leaves inherited ones of the same name visible, to be told apart by their parameters."""
    has_extensions: ClassVar[bool] = False
    """Whether any definition has `extends`."""
    separates_methods: ClassVar[bool] = False
    """Whether a call never means a variable, and a plain name never means a function."""
    separates_types: ClassVar[bool] = False
    """Whether the name of a type never means a variable or a function."""
    checks_arguments: ClassVar[bool] = False
    """Whether a function that cannot take a call's arguments is passed over, for an extension or an outside one."""
    functions_are_values: ClassVar[bool] = True
    """Whether a plain name can mean a function. Unlike `separates_methods`, this leaves variables callable."""
    is_dynamic: ClassVar[bool] = False
    """Whether an object may have members that its type does not declare."""
    has_raw_pointers: ClassVar[bool] = False
    """Whether indexing a value that is no container gives another of its kind."""
    wildcards_take_spaces: ClassVar[bool] = False
    """Whether a wildcard import also brings in the namespaces below the one that it names."""
    calls_attributes: ClassVar[bool] = False
    """Whether reading an attribute is a call, so that the last method of a chain is what names its result."""
    guesses_functions: ClassVar[bool] = False
    """Whether a name that is not in scope may still mean any function of the vault, and not only a method."""
    has_includes: ClassVar[bool] = False
    """Whether any definition has `needs_include`."""
    overrides_inherited: ClassVar[bool] = True
    """Whether a method overrides the one that its type would inherit. If not, only an extension with bases does."""
    calls_through_traits: ClassVar[bool] = False
    """Whether `Trait::method(value)` means the implementation that the value's type has."""
    looks_beside_arguments: ClassVar[bool] = False
    """Whether a function is also looked for in the namespaces of its arguments' types."""
    ignores_case: ClassVar[bool] = False
    """Whether the name of a function or a type may be written in another case than it was defined in."""
    implements_implicitly: ClassVar[bool] = False
    """Whether a type implements every `interface` whose methods it has."""
    has_prepends: ClassVar[bool] = False
    """Whether any definition is named `PREPENDED`."""
    audience: ClassVar[str] = ""
    """If it is set, a method is also looked for under its `foreign_name` for this language."""

    def units(self, place: Place, project: Project) -> Sequence[str]:
        """The unit of the build that has this file, then those that the file may use. See `units.py`."""
        return ()

    def getter(self, name: str) -> str:
        """The method that reading a property of this name may call, if there is such a thing."""
        return ""

    def implied_definitions(self, place: Place, namespace: str) -> Sequence[Definition]:
        """Definitions that follow from a file's name."""
        return ()

    def is_variant(self, place: Place) -> bool:
        """Whether the path leaves this file out of the default build, as that of one for another platform does."""
        return False

    def is_included(self, place: Place) -> bool:
        """Whether this file is meant to be included in others."""
        return False

    def auto_imports(self, name: str, place: Place, project: Project) -> Sequence[str]:
        """The spaces from which the build imports this name when the file has no other meaning for it."""
        return ()

    def implicit_module(self, name: str, place: Place, project: Project) -> Sequence[str]:
        """The spaces of a module that this file can name without importing it."""
        return ()

    def space(self, place: Place, namespace: str) -> str:
        """Where the public definitions go that this file makes in this namespace."""
        return namespace

    def parent(self, space: str) -> tuple[str, str] | None:
        """The space of which this one is a member, and its name there."""
        if not self.separator:
            return None
        parent, _, name = space.rpartition(self.separator)
        return (parent, name) if name else None

    def resolve(self, path: str, place: Place, project: Project) -> Sequence[str]:
        """The spaces that `Import(path)` means in this file: the first that has a name wins. None means outside."""
        return (path,)

    def other_builds(self, path: str, place: Place, project: Project) -> Sequence[str]:
        """The spaces that `Import(path)` means when the file is built for other platforms."""
        return ()

    def default_spaces(self, place: Place, namespace: str, project: Project) -> Sequence[str]:
        """Where to look for a name that neither the file, its own space nor its wildcard imports have."""
        return ("",)
