"""Read a note's code samples with their language's reader, and link them as if they were a file of the vault."""

import re
import textwrap
from collections.abc import Iterator

from msgspec import msgpack
from msgspec.structs import replace

from muniment.features.code.shapes import FileShapes
from muniment.features.drift.lookup import Lookup
from muniment.features.drift.references import Reference
from muniment.features.drift.sources import Sources
from muniment.ingest.code import expressions as ex
from muniment.ingest.code.catalog import code_reader_for, is_code_reader, is_manifest, suffix_of
from muniment.ingest.code.definitions import Form, Sites, Use
from muniment.ingest.code.linking.files import FILES
from muniment.ingest.code.linking.values import Found, Instance, Module, Role, subjects
from muniment.ingest.notes.symbol_names import Target
from muniment.shared.links import Place
from muniment.shared.notes import Mention, MentionForm, Sample
from muniment.shared.outline import Interface

_OTHER_NAMES = {"pycon": "python", "python3": "python", "golang": "go", "c#": "csharp", "c++": "cpp"}
_PROMPT = re.compile(r"\s*(?:>>>|\.\.\.)(?: |$)")
_MAX_STEPS = 12
_IMPORTED, _UNNAMED = "<import>", "<value>"


def reader_of(sample: Sample, usual: str) -> str | None:
    """A sample that names no language is taken to be in the vault's usual one."""
    name = re.split(r"[^\w+#]", sample.language.lstrip("{."))[0] or usual
    reader = _OTHER_NAMES.get(name) or (name if is_code_reader(name) else code_reader_for(f"sample.{name}"))
    return reader if reader and not is_manifest(reader) else None


def code_of(sample: Sample, lines: dict[int, str]) -> dict[int, str]:
    """Of a session at a prompt, only what was typed."""
    code = [lines.get(number, "") for number in range(sample.start, sample.end + 1)]
    if any(line.lstrip().startswith(">>>") for line in code):
        code = [line[prompt.end() :] if (prompt := _PROMPT.match(line)) else "" for line in code]
    return dict(enumerate(textwrap.dedent("\n".join(code)).split("\n"), sample.start))


class LinkedSamples:
    """All of a note's samples in one language are one file, since later ones go on from the earlier."""

    def __init__(self, code: dict[int, str], reader: str, parsed: FileShapes, sources: Sources, lookup: Lookup) -> None:
        self._parsed = parsed
        self._code, self._reader, self._sources, self._lookup = code, reader, sources, lookup
        self.names: set[str] = set()
        """Those that the reader has accounted for."""
        self.foreign: set[str] = set()
        """Those that are imported from other libraries."""

    def references(self, note: Place) -> list[Reference]:
        place, parsed = Place(note.source, f"{note.path}/sample{suffix_of(self._reader)}"), self._parsed
        with self._sources.linker.code.as_it_was(
            {place: Interface(self._reader, [], msgpack.encode(parsed.declarations))}
        ):
            self._evaluator, self._file = self._sources.view(place)
            # A method or a decorated function may fill a hook of ours. Anything else is the sample's own.
            hooks = {each.name for each in parsed.outline.symbols if self._code.get(each.start, "").startswith("@")}
            self.names = {each.name for each in parsed.declarations.definitions if not each.is_method} - hooks
            sites = msgpack.decode(parsed.outline.sites, type=Sites).sites if parsed.outline.sites else []
            uses = {(self._bound(_callee(e.expression)), line): e.use for e in sites for line in e.places[1::2]}
            return [reference for at, use in uses.items() for reference in self._of_use(*at, use)]

    def _of_use(self, expression: ex.Expression, line: int, use: Use) -> Iterator[Reference]:
        name, evaluator, file = ex.last_name(expression), self._evaluator, self._file
        if not name or name not in self._code.get(line, ""):
            return
        self.names.add(name)
        mention = Mention(name, line, name, MentionForm.SAMPLE)
        calls = [each for each in self._parsed.calls[line] if ex.last_name(each.callee) == name]
        call = calls[0] if len(calls) == 1 else None
        located = [value for role in Role for value in evaluator.locate(expression, file, role)]
        if found := [each for value in located if isinstance(value, Found) for each in value.entities]:
            ours = (each for each in found if each.file is not file and not each.file.is_prelude)
            if targets := sorted({Target(e.file.place, e.definition.key) for e in ours if e.definition.is_symbol}):
                yield Reference(mention, name, targets, call=call)
            return
        path = self._path(expression, _MAX_STEPS)
        is_foreign = path[0] == _IMPORTED and self._lookup.package_names.isdisjoint(path[1:-1])
        spelled = ".".join(path[1:] if path[0] == _IMPORTED else path).rpartition(_UNNAMED)[2].lstrip(".")
        self.foreign |= {name} if is_foreign else set()
        if owners := self._owners(expression):
            holder = owners[0].key.partition(":")[2] or spelled.rpartition(".")[0]
            # A keyword names a field only where no constructor is written.
            if not (use is Use.FIELD and self._lookup.has(owners[0], file.rules.constructor)):
                # Samples give our types members of their own, and plugins give them to a dynamic language's modules.
                is_certain = holder and not owners[0].key and (use is Use.IMPORT or not file.rules.is_dynamic)
                for each in self._lookup.member_of(owners, mention, f"{holder}.{name}"):
                    yield each if is_certain else replace(each, evidence="")
        elif is_foreign:
            if _UNNAMED not in path and self._lookup.has_departed(name):  # Its module may have been ours.
                yield Reference(mention, spelled, readings=[Mention(name, line, spelled)])
        elif spelled:
            guess = Mention(f".{name}" if len(path) > 1 else name, line, name)
            meaning = self._sources.meaning(guess)
            if meaning.proven and meaning.targets[0].key:
                yield Reference(mention, name, meaning.targets, call=call)
            whole = spelled if len(path) == 1 or "." in spelled else f"value.{name}"
            for dead_end in [] if meaning.targets else self._lookup.dead_ends(Mention(name, line, whole), whole):
                if dead_end.name == whole:
                    yield replace(dead_end, mention=mention, name=spelled, evidence="")

    def _owners(self, expression: ex.Expression) -> list[Target]:
        """The types and modules of the vault that a member is asked of. Empty if it may be asked of anything else."""
        values = (
            self._evaluator.evaluate(expression.receiver, self._file) if isinstance(expression, ex.Attribute) else ()
        )
        owners: list[Target] = []
        for value in (subject for each in values for subject in subjects(each)):
            if isinstance(value, Module):
                files = (each.file for space in value.spaces for each in self._evaluator.facts.get(space, FILES))
                owners += [Target(file.place, "") for file in files if not file.is_test][:1]
            elif (
                isinstance(value, Instance) and not value.entity.file.is_prelude and value.entity.file is not self._file
            ):
                owners.append(Target(value.entity.file.place, value.entity.definition.key))
            else:
                return []
        return owners

    def _path(self, expression: ex.Expression, steps: int) -> list[str]:
        """The names that lead to a value, with a mark in front of an import, and one for each step that has no name."""
        match self._bound(expression, Form.VARIABLE) if steps else None:
            case ex.Import(path):
                words = re.findall(r"\w+", re.sub(r"/v\d+$", "", path).replace("-", "_"))
                # Of a path with slashes, code writes only the last word. The others tell whose it is.
                is_ours = "/" in path and not self._lookup.package_names.isdisjoint(words)
                return words[-1:] if is_ours else [_IMPORTED, *words]
            case ex.Attribute(receiver, name):
                return [*self._path(receiver, steps - 1), name]
            case ex.Call(inner) | ex.Typed(inner) | ex.Unwrap(inner):
                return [*self._path(inner, steps - 1), _UNNAMED]
            case ex.AsType(inner) | ex.AsValue(inner) | ex.AsFunction(inner):
                return self._path(inner, steps - 1)
            case ex.Name(name):
                return [name]
        return [_UNNAMED]

    def _bound(self, expression: ex.Expression, also: Form = Form.ALIAS) -> ex.Expression:
        """What a name was imported as."""
        name = expression.name if isinstance(expression, ex.Name) else None
        definitions = (each for each in self._parsed.declarations.definitions if each.name == name and not each.owner)
        return next((each.value for each in definitions if each.form in (Form.ALIAS, also)), expression)


def _callee(expression: ex.Expression) -> ex.Expression:
    return expression.callee if isinstance(expression, ex.Call) else expression
