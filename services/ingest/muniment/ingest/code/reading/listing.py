"""The reader for a file that needs no grammar, such as a template: it only lists symbols and invocations."""

from bisect import bisect_right
from itertools import accumulate
from zlib import crc32

from msgspec import msgpack

from muniment.ingest.code.definitions import Declarations, Definition, Form, Sites
from muniment.ingest.code.expressions import Call, Name, Text
from muniment.ingest.code.invocations import Invocation, Shape
from muniment.ingest.code.reading.nesting import branch_depths
from muniment.ingest.code.reading.symbols import MAX_SIGNATURE
from muniment.ingest.code.wiring.descriptions import built_in_rules
from muniment.shared.outline import Outline, Symbol


class Listing:
    def __init__(self, text: str, family: str) -> None:
        self.problems: list[str] = []
        self.noted: list[tuple[Invocation, int]] = []
        """Each with its line."""
        self._family = family
        self._lines = text.split("\n")
        self._line_starts = list(accumulate((len(line) + 1 for line in self._lines), initial=0))
        self._symbols: dict[str, Symbol] = {}

    def line_at(self, position: int) -> int:
        return bisect_right(self._line_starts, position)

    def define(self, kind: str, name: str, line: int, qualifier: str = "") -> str:
        """Add a symbol of one line, unless it is there, and return its key."""
        key = f"{kind}:{qualifier}.{name}" if qualifier else f"{kind}:{name}"
        written = " ".join(self._lines[line - 1].split())
        digest = crc32(written.replace(name, "", 1).encode(errors="replace"))
        self._symbols.setdefault(key, Symbol(key, name, line, line, written[:MAX_SIGNATURE], digest=digest))
        return key

    def note(self, name: str, *words: str, line: int, source: str = "") -> None:
        """Note what the file does as a call, which a framework's description then gives its meaning."""
        call = Call(Name(name), tuple(Text((word,)) for word in words))
        self.noted.append((Invocation(Shape.CALL, name, call, source), line))

    def read(self) -> tuple[Declarations, Outline]:
        rules = built_in_rules()
        declared = [each for each in self.noted if rules.must_declare(self._family, each[0])]
        others = [each for each in self.noted if not rules.must_declare(self._family, each[0])]
        symbols = sorted(self._symbols.values(), key=lambda symbol: symbol.start)
        definitions = [Definition(each.name, Form.VARIABLE, each.key, is_private=True) for each in symbols]
        sites = Sites([], [], [each for each, _ in others], [line for _, line in (*declared, *others)])
        sites.branches = branch_depths("\n".join(self._lines).encode(errors="replace"))
        declarations = Declarations(definitions, invocations=[each for each, _ in declared])
        return declarations, Outline(symbols, msgpack.encode(sites), problems=self.problems)
