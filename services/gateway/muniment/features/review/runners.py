"""Write tests as the arguments that their runners take.

The words are meant for `$(...)`, so none holds a space or a wildcard where that can be helped. Where a test cannot be
named exactly, more is run and never less.
"""

import os
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from muniment.ingest.code.catalog import code_reader_for
from muniment.shared.outline import Symbol

_MOST_NAMED = 1000
"""Beyond this, whole files or classes are named, since a command line has a limit."""


class Test(NamedTuple):
    file: Path
    """Absolute."""
    symbol: Symbol | None
    """None for all that the file holds."""


def _from_here(path: Path, here: Path) -> str:
    relative = os.path.relpath(path, here)
    return f"./{relative}" if relative.startswith(("-", "@")) else relative


def _names(test: Test) -> list[str]:
    """Its classes and then its own name. Empty if a shell would take it apart."""
    name = test.symbol.qualified_name if test.symbol else ""
    return name.split(".") if re.fullmatch(r"[\w.]+", name) else []


def _without_covered(words: Iterable[str], separator: str) -> list[str]:
    distinct = dict.fromkeys(words)
    return [word for word in distinct if separator not in word or word.partition(separator)[0] not in distinct]


def _python_names(test: Test) -> list[str]:
    """A test in a mixin is collected only under the classes that take it in, and one in a function not at all."""
    names = _names(test)
    if len(names) == 1 and test.symbol and test.symbol.kind == "fn" and names[0].startswith("test"):
        return names
    is_collected = test.symbol and (test.symbol.is_test or all(name.startswith("Test") for name in names[:-1]))
    return names if len(names) == 2 and is_collected else []


def _pytest(tests: Sequence[Test], here: Path) -> list[str]:
    words = (
        "::".join([_from_here(test.file.parent if test.file.name == "conftest.py" else test.file, here), *names])
        for test in tests
        for names in [_python_names(test) if test.file.name != "conftest.py" else []]
    )
    return _without_covered(words, "::")


def _unittest(tests: Sequence[Test], here: Path) -> list[str]:
    modules = [_from_here(test.file.with_suffix(""), here).replace(os.sep, ".") for test in tests]
    words = (":".join([module, *_python_names(test)]) for module, test in zip(modules, tests, strict=True))
    return [word.replace(":", ".") for word in _without_covered(words, ":")]


def _files(tests: Sequence[Test], here: Path) -> list[str]:
    return list(dict.fromkeys(_from_here(test.file, here) for test in tests))


def _jest(tests: Sequence[Test], here: Path) -> list[str]:
    return ["--runTestsByPath", *_files(tests, here)]


def _go(tests: Sequence[Test], here: Path) -> list[str]:
    packages = dict.fromkeys(os.path.join(".", os.path.relpath(test.file.parent, here)) for test in tests)
    names = [_names(test) for test in tests]
    if any(len(each) != 1 for each in names):  # A suite's methods are run by a test that is not known here.
        return list(packages)
    return ["-run", f"^({'|'.join(dict.fromkeys(name for (name,) in names))})$", *packages]


def _cargo(tests: Sequence[Test], _: Path) -> list[str]:
    names = [_names(test) for test in tests]
    return ["--workspace", *(["--", *dict.fromkeys(each[-1] for each in names)] if all(names) else [])]


def _classes(tests: Sequence[Test], nesting: str) -> dict[str, list[str]]:
    """The methods to run in each class. An empty one stands for them all."""
    methods = defaultdict(list)
    for test in tests:
        names = _names(test) or [test.file.stem]
        is_method = len(names) > 1 and test.symbol is not None and test.symbol.kind == "fn"
        methods[nesting.join(names[:-1] if is_method else names)].append(names[-1] if is_method else "")
    return {name: list(dict.fromkeys(each)) if all(each) else [""] for name, each in methods.items()}


def _maven(tests: Sequence[Test], _: Path) -> list[str]:
    chosen = (f"{name}#{'+'.join(methods)}".rstrip("#") for name, methods in _classes(tests, "$").items())
    return [f"-Dtest={','.join(chosen)}", "-Dsurefire.failIfNoSpecifiedTests=false"]


def _gradle(tests: Sequence[Test], _: Path) -> list[str]:
    chosen = (f"{name}.{method}".rstrip(".") for name, methods in _classes(tests, "$").items() for method in methods)
    return [word for name in chosen for word in ("--tests", name)]


def _dotnet(tests: Sequence[Test], _: Path) -> list[str]:
    chosen = (f"{name}.{method}".rstrip(".") for name, methods in _classes(tests, "+").items() for method in methods)
    return ["--filter", "|".join(f"FullyQualifiedName~{name}" for name in chosen)]


def _lines(tests: Sequence[Test], here: Path) -> list[str]:
    words = (_from_here(test.file, here) + (f":{test.symbol.start}" if test.symbol else "") for test in tests)
    return _without_covered(words, ":")


class _Runner(NamedTuple):
    languages: tuple[str, ...]
    write: Callable[[Sequence[Test], Path], list[str]]
    build_files: tuple[str, ...] = ()
    """If given, it is the default only below one of these."""


_SCRIPTS = "javascript", "typescript", "tsx"
_JVM = "java", "kotlin", "scala"
# The first that suits a test is its default. Jest takes Vitest's plain paths too, as patterns.
RUNNERS = {
    "pytest": _Runner(("python",), _pytest),
    "unittest": _Runner(("python",), _unittest),
    "vitest": _Runner(_SCRIPTS, _files),
    "jest": _Runner(_SCRIPTS, _jest),
    "go": _Runner(("go",), _go),
    "cargo": _Runner(("rust",), _cargo),
    "maven": _Runner(_JVM, _maven, ("pom.xml",)),
    "gradle": _Runner(_JVM, _gradle),
    "rspec": _Runner(("ruby",), _lines),
    "dotnet": _Runner(("csharp",), _dotnet),
    "files": _Runner((), _files),
}


def runner_of(test: Test, wanted: str) -> str:
    """The one that is wanted if it can run this test, and otherwise the usual one."""
    language = code_reader_for(test.file.name)
    if wanted and (wanted == "files" or language in RUNNERS[wanted].languages):
        return wanted
    for name, runner in RUNNERS.items():
        places = (folder / build_file for folder in test.file.parents for build_file in runner.build_files)
        if language in runner.languages and (not runner.build_files or any(map(Path.exists, places))):
            return name
    return "files"


def arguments_for(runner: str, tests: Sequence[Test], here: Path) -> list[str]:
    """Paths count from `here`."""
    if len(tests) > _MOST_NAMED:
        tests = [Test(file, None) for file in dict.fromkeys(test.file for test in tests)]
    return RUNNERS[runner].write(tests, here) if tests else []
