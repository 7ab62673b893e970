"""Read one version of a file again, to learn how its calls are written and how its functions may be called."""

from collections import defaultdict

from msgspec.structs import replace

from muniment.features.code.signatures import Signature
from muniment.ingest.code.catalog import is_manifest, language_module
from muniment.ingest.code.definitions import Declarations, Definition, Form
from muniment.ingest.code.linking.files import rules_for
from muniment.ingest.code.reading.recorder import Recorder
from muniment.ingest.code.reading.shapes import CallShape, Fields, Gathering, Shapes
from muniment.ingest.code.reading.symbols import SymbolTable
from muniment.shared.outline import Outline, qualified_name


class FileShapes:
    def __init__(self, text: str, reader: str) -> None:
        self._shapes = Shapes()
        self._constructor = rules_for(reader).constructor
        self._functions: dict[str, list[Definition]] = defaultdict(list)
        self._constructors: dict[str, list[Definition]] = defaultdict(list)
        self.calls: dict[int, list[CallShape]] = defaultdict(list)
        """By line."""
        self.declarations, self.outline, self.table = Declarations(), Outline(), SymbolTable(text.encode(), None)
        if is_manifest(reader):
            return
        walker = language_module(reader, "reader").READERS[reader](text)
        walker.shapes = self._shapes
        self.declarations, self.outline = walker.read()
        self.table = walker.table if isinstance(walker, Recorder) else self.table
        for each in self.declarations.definitions:
            if each.form is Form.FUNCTION:
                self._functions[qualified_name(each.key)].append(each)
                if each.name == self._constructor:
                    self._constructors[each.owner].append(each)
        for call in self._shapes.calls:
            self.calls[call.line].append(call)

    def signatures(self, key: str) -> list[Signature]:
        """Of a function and its overloads. None at all if any of them is unknown."""
        return self._signatures(self._functions[qualified_name(key)])

    def is_constructor(self, key: str) -> bool:
        return any(each.name == self._constructor for each in self._functions[qualified_name(key)])

    def constructors(self, key: str) -> list[Signature]:
        """Those that a type has of its own."""
        return self._signatures(self._constructors[key])

    def fields(self, key: str) -> Fields | None:
        fields = self._shapes.fields.get(key)
        return fields._replace(gathering=Gathering.REFUSED) if fields and self._constructors[key] else fields

    def _signatures(self, functions: list[Definition]) -> list[Signature]:
        if any(each.parameters is None for each in functions):
            return []
        return [
            Signature(
                tuple(replace(parameter, value=None) for parameter in each.parameters or ()),
                each.key in self._shapes.with_receiver,
            )
            for each in functions
        ]
