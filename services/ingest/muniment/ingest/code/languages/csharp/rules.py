"""C#'s names resolve by namespace. Global usings hold for all the files of one project."""

import posixpath
from collections.abc import Iterable, Sequence
from pathlib import Path

from muniment.ingest.code.definitions import BASES, Definition, Form
from muniment.ingest.code.expressions import Attribute, Import, Name, Typed
from muniment.ingest.code.linking.paths import beside, nearest_file
from muniment.ingest.code.linking.rules import Manifest, Project, Rules, file_space
from muniment.ingest.code.linking.units import units_used_by
from muniment.shared.links import Place

GLOBAL_USINGS = "<global usings>"
"""The namespace in which a file keeps its global usings. It is a space of that file's own."""
HAS_GLOBAL_USINGS = "<has global usings>"
"""The namespace in which all such files leave a mark, so that they can be listed."""
COMPONENT_SUFFIX = ".razor"
COMPONENT_TYPE = "<component>"
"""In a Razor file, the type that has the members of its code blocks."""
CODE_BEHIND = "<code behind>"
"""In a Razor component, the partial class of its name."""
_RAZOR_IMPORTS = {"razor": "_Imports.razor", "cshtml": "_ViewImports.cshtml"}


class CSharpRules(Rules):
    family = "dotnet"
    prelude = Path(__file__).with_name("prelude.cs.txt")
    root_type = "Object"
    array_type = "Array`1"
    call_member = "Invoke"
    index_member = "this[]"
    iteration_members = ("GetEnumerator", "NextElement")
    wrapper_types = ("Task`1", "ValueTask`1")
    has_overloads = True
    has_extensions = True
    separates_types = True
    checks_arguments = True

    def space(self, place: Place, namespace: str) -> str:
        return file_space(place) + namespace if namespace == GLOBAL_USINGS else namespace

    def parent(self, space: str) -> tuple[str, str] | None:
        return None if space.endswith(">") else super().parent(space)

    def resolve(self, path: str, place: Place, project: Project) -> Sequence[str]:
        """A using inside a namespace lists all that it may mean."""
        if path == CODE_BEHIND:
            return project.spaces_of(Place(place.source, f"{place.path}.cs"))
        if path.endswith(COMPONENT_SUFFIX):
            return [file_space(file) for file in filter(None, [nearest_file([path], place, project)])]
        return path.split(",")

    def implied_definitions(self, place: Place, namespace: str) -> Sequence[Definition]:
        """A component and the partial class of its name have each other's members."""
        if not place.path.endswith(COMPONENT_SUFFIX):
            return ()
        partial = Attribute(Import(CODE_BEHIND), posixpath.basename(place.path).removesuffix(COMPONENT_SUFFIX))
        return (
            Definition(CODE_BEHIND, Form.ALIAS, value=partial, is_private=True),
            Definition(BASES, Form.EXTENSION, extends=Typed(partial), bases=(Typed(Name(COMPONENT_TYPE)),)),
        )

    def units(self, place: Place, project: Project) -> Sequence[str]:
        return project.remember(_referenced_projects, beside(place, "_"))

    def default_spaces(self, place: Place, namespace: str, project: Project) -> Sequence[str]:
        folder = Place(place.source, posixpath.join(posixpath.dirname(place.path), "_"))
        usings = project.remember(_global_usings, folder)
        if imports := _RAZOR_IMPORTS.get(place.path.rpartition(".")[2]):
            own = project.spaces_of(Place(place.source, f"{place.path}.cs")) or [_folder_namespace(project, place)]
            return [*enclosing(own[0]), *_razor_usings(project, place, imports), *usings]
        return [*enclosing(namespace), *usings]


def enclosing(namespace: str) -> list[str]:
    """The namespace and those around it, innermost first."""
    names = namespace.split(".") if namespace else []
    return [".".join(names[:count]) for count in range(len(names), -1, -1)]


def _global_usings(project: Project, place: Place) -> Sequence[str]:
    manifests = project.manifests_above(place, "*.csproj")[:1] + project.manifests_above(place, "Directory.Build.props")
    listed = [using for manifest in manifests for using in manifest.settings.get("usings", ())]
    own = _project_file(project, place)
    files = [file for file in project.files_in(HAS_GLOBAL_USINGS) if _project_file(project, file) == own]
    return [*(file_space(file) + GLOBAL_USINGS for file in files), *listed]


def _folder_namespace(project: Project, place: Place) -> str:
    """A Razor file's namespace is that of its project, followed by its folders."""
    for manifest in project.manifests_above(place, "*.csproj")[:1]:
        folder, filename = posixpath.split(manifest.place.path)
        root = manifest.settings.get("namespace") or filename.removesuffix(".csproj")
        return ".".join([root, *place.path.removeprefix(folder).lstrip("/").split("/")[:-1]])
    return ""


def _razor_usings(project: Project, place: Place, filename: str) -> list[str]:
    files = (file for file in project.files_named(filename) if file.source == place.source)
    above = (file for file in files if place.path.startswith(file.path.removesuffix(filename)))
    return [file_space(file) + GLOBAL_USINGS for file in above]


def _referenced_projects(project: Project, place: Place) -> Sequence[str]:
    def find(path: str, user: Manifest) -> Iterable[Manifest]:
        return filter(None, [project.manifest(beside(user.place, path))])

    own = next(iter(project.manifests_above(place, "*.csproj")), Manifest(Place(place.source, ""), {}))
    return units_used_by(own, find, is_test=False)


def _project_file(project: Project, place: Place) -> Place:
    return next((manifest.place for manifest in project.manifests_above(place, "*.csproj")), Place(place.source, ""))


RULES = CSharpRules()
