"""Read from the files of Gradle and Maven which of the vault's modules a module depends on."""

import re
from typing import Any
from xml.etree import ElementTree

from muniment.ingest.code.linking.units import Reach

_COMMENT_OR_STRING = re.compile(r"""//[^\n]*|/\*.*?(?:\*/|\Z)|("[^"\n]*"|'[^'\n]*')""", re.DOTALL)
_DEPENDENCY = re.compile(
    r"""(?<!\w)(\w++)["']?(?:[^\S\n]|\()++(?:\w+\()??"""
    r"""(?:project\(\s*+(?:path\s*[:=]\s*)?["']([^"'\n]++)["']|projects\.([\w.]++))"""
)
_INCLUDE = re.compile(r"""\binclude[\s(]++((?:["'][^"'\n]++["'][\s,]*+)++)""")
_QUOTED = re.compile(r"""["']([^"'\n]+)["']""")
_MOVED = re.compile(r"""project\(["']([^"'\n]++)["']\)\.projectDir\s*=[^"'\n]*+["'](?:\$\{?\w+\}?/)?([^"'\n]++)""")


def read_gradle(text: str) -> dict[str, Any]:
    """In Groovy or Kotlin. `folders` has the folder of each module that a settings file lists, by its `module_id`."""
    code = _COMMENT_OR_STRING.sub(lambda match: match[1] or "", text)
    included = [path for listed in _INCLUDE.findall(code) for path in _QUOTED.findall(listed)]
    folders = {module_id(path): path.strip(":").replace(":", "/") for path in included}
    return {
        "dependencies": [
            (reach, path or accessor.replace(".", ":"))
            for configuration, path, accessor in _DEPENDENCY.findall(code)
            if (reach := _gradle_reach(configuration.lower()))
        ],
        "folders": folders | {module_id(path): folder for path, folder in _MOVED.findall(code)},
    }


def module_id(path: str) -> str:
    """The same for `:core-data:api` and for the accessor `coreData:api`."""
    return re.sub(r"[-_]", "", path.strip(":").lower())


def _gradle_reach(configuration: str) -> Reach | None:
    if not configuration.endswith(("api", "compile", "implementation", "compileonly")):
        return None
    if "test" in configuration:
        return Reach.TESTS
    return Reach.DEPENDENTS if configuration.endswith(("api", "compile")) else Reach.UNIT


def read_pom(text: str) -> dict[str, Any]:
    """A module is named by its artifact. Its parent counts as a dependency, since it passes its own on."""
    try:
        root = ElementTree.fromstring(text)
    except ElementTree.ParseError as error:
        raise ValueError(str(error)) from error
    listed = [*root.iterfind("{*}dependencies/{*}dependency"), *root.iterfind("{*}parent")]
    return {
        "name": _text(root, "artifactId"),
        "group": _text(root, "groupId") or _text(root, "parent/{*}groupId"),
        "dependencies": [
            (_maven_reach(each), f"{_text(each, 'groupId')}:{_text(each, 'artifactId')}")
            for each in listed
            if _text(each, "scope") != "runtime"
        ],
    }


def _maven_reach(dependency: ElementTree.Element) -> Reach:
    scope = _text(dependency, "scope")
    if scope == "test":
        return Reach.TESTS
    return Reach.UNIT if scope == "provided" or _text(dependency, "optional") == "true" else Reach.DEPENDENTS


def _text(element: ElementTree.Element, tag: str) -> str:
    return element.findtext("{*}" + tag, "").strip()
