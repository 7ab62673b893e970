"""Feed each parser one hostile piece over and over, at two sizes, and list those whose cost grows faster than the size.

python -m benchmarks.limits [NAME...]     a name is a parser's, such as a.py, or a loop's, such as includes

Each run is a process of its own, under caps on processor time and memory. Only processor time is compared.
"""

import math
import os
import resource
import sys
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial

from muniment.shared.errors import BadInput
from tests.faults.test_parsers import PARSERS, read_and_link
from tests.support.fuzzing import SYNTAX

SMALL, LARGE = 25_000, 200_000
MOST_SECONDS, MOST_BYTES = 10, 2 << 30
_TOO_QUICK_TO_JUDGE = 0.5
_WORST_EXPONENT = 1.5

TEXT_PIECES = [
    *SYNTAX,
    *("a", "a ", "a.", "a_", "aB", "a/", "1", " ", "[a](", "[a]: b\n", "[[a]] ", "`a.b` ", "#a ", "# a\n", "> ", "- "),
    *("a\n=\n", "|a", "<a ", "password=", "a://a:", "-----BEGIN ", "eyJa.", ".. class:: a\n", "*a/", "日", "e\u0301"),
]
CODE_PIECES = ["{\n", "a(\n", "a.b();\n", ".a()\n", "a +\n", "a = a\n", "// a\n", "# a\n"]
CODE_FILES = [f"a.{end}" for end in "py ts go rs java kt cs c cpp m swift scala rb php lua R sh sql".split()]  # noqa: SIM905
# Each file leads to the next, and the last to the first.
LOOPS = {
    "bases": ("m{0}.py", "from m{1} import C{1}\nclass C{0}(C{1}):\n    def f(self): self.g()\n"),
    "returns": ("m{0}.py", "from m{1} import f{1}\ndef f{0}(): return f{1}().g()\n"),
    "stars": ("m{0}.py", "from m{1} import *\ndef f{0}(): g()\n"),
    "barrels": ("m{0}.ts", "export * from './m{1}';\nimport {{ g }} from './m{1}';\ng();\n"),
    "includes": ("m{0}.h", '#include "m{1}.h"\nint f{0}(void) {{ return g(); }}\n'),
    "extensions": ("m{0}.kt", "package p\nclass C{0}\nfun C{0}.f() = C{1}().f()\n"),
    "conformances": ("m{0}.swift", "protocol P{0} {{}}\nextension C: P{1} {{ func f{0}() {{ g() }} }}\n"),
    "packages": ("m{0}.scala", "package object p extends T{1} {{ def f{0}() = g() }}\ntrait T{0}\n"),
    "wikilinks": ("d{0}/note.md", "[[d{1}/note]] [[note]]\n"),
}
_BYTES_A_FILE = 100


def _repeated(piece: str, size: int) -> str:
    return piece * (size // len(piece))


def _file(path: str, before: str, piece: str, after: str, size: int) -> None:
    read_and_link({path: before + _repeated(piece, size) + after})


def _format(name: str, piece: str, size: int) -> None:
    parse, good = PARSERS[name]
    with suppress(BadInput):
        parse(good[: len(good) // 2] + _repeated(piece, size) + good[len(good) // 2 :], None)


def _loop(path: str, text: str, size: int) -> None:
    count = size // _BYTES_A_FILE
    read_and_link({path.format(n): text.format(n, (n + 1) % count) for n in range(count)})


def cases() -> Iterator[tuple[str, str, Callable[[int], None]]]:
    for piece in TEXT_PIECES:
        for path in "a.md", "a.rst", "a.txt", "a.yaml":
            yield path, piece, partial(_file, path, "a\n", piece, "")
        yield "frontmatter", piece, partial(_file, "a.md", "---\na: ", piece, "\n---\n")
        for name in "ignore rules", "board file", "update block", "imported Markdown":
            yield name, piece, partial(_format, name, piece)
    for path in CODE_FILES:
        for piece in CODE_PIECES:
            yield path, piece, partial(_file, path, "<?php\n" * path.endswith("php"), piece, "")
    for name, (path, text) in LOOPS.items():
        yield "loop", name, partial(_loop, path, text)


def cost(work: Callable[[int], None], size: int) -> float | str:
    """Processor seconds, or how the process ended."""
    if not (child := os.fork()):
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        resource.setrlimit(resource.RLIMIT_CPU, (MOST_SECONDS, MOST_SECONDS))
        resource.setrlimit(resource.RLIMIT_DATA, (MOST_BYTES, MOST_BYTES))
        try:
            work(size)
        except Exception as error:
            print(f"  {type(error).__name__}", flush=True)
            os._exit(1)
        os._exit(0)
    _, status, usage = os.wait4(child, 0)
    seconds = usage.ru_utime + usage.ru_stime
    return f"ended with {os.waitstatus_to_exitcode(status)} after {seconds:.1f} s" if status else seconds


def complaint(work: Callable[[int], None]) -> str | None:
    large = cost(work, LARGE)
    if isinstance(large, str):
        return large
    if large < _TOO_QUICK_TO_JUDGE or isinstance(small := cost(work, SMALL), str):
        return None
    is_steep = math.log(large / small, LARGE / SMALL) > _WORST_EXPONENT
    return f"{small:.2f} s, then {large:.2f} s" if is_steep else None


def main(names: list[str]) -> None:
    read_and_link(dict.fromkeys([*CODE_FILES, "a.md", "a.rst"], "a\n"))  # Children then import nothing.
    chosen = [case for case in cases() if not names or case[0] in names or case[1] in names]
    complaints = 0
    for name, piece, work in chosen:
        if said := complaint(work):
            complaints += 1
            print(f"{name:18} {piece!r:16} {said}", flush=True)
    print(f"{len(chosen) - complaints} of {len(chosen)} inputs cost no more than their size warrants.")


if __name__ == "__main__":
    main(sys.argv[1:])
