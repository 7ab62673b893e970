"""The tables, views and routines that SQL defines, and where it uses them. Names ignore case."""

import re

from msgspec.structs import replace

from muniment.ingest.code import expressions as ex
from muniment.ingest.code.definitions import Declarations, Definition, Use
from muniment.ingest.code.expressions import Expression
from muniment.ingest.code.languages.sql.lists import items_at, parameters_at
from muniment.ingest.code.languages.sql.rules import ANY_SCHEMA
from muniment.ingest.code.languages.sql.tokens import Statements, Token, tokens_of
from muniment.ingest.code.reading.recorder import Recorder
from muniment.shared.outline import Outline

MAX_MODIFIERS = 8

_KINDS = {
    **dict.fromkeys(("function", "procedure", "proc", "trigger", "aggregate"), "fn"),
    **dict.fromkeys(("type", "domain"), "type"),
    **{kind: kind for kind in ("table", "view", "sequence", "package")},
}
_NOT_SYMBOLS = frozenset({"index", "policy", "rule", "schema", "extension", "database", "role", "user", "publication"})
_DEFAULT_SCHEMAS = frozenset({"public", "dbo", "main"})
_FILLERS = frozenset({"if", "not", "exists", "only", "body", "lateral", "table", "function", "procedure"})
_BEFORE_TABLE = frozenset(
    {"from", "join", "into", "update", "table", "view", "references", "truncate", "using", "setof"}
)
_ON_A_TABLE = frozenset({"index", "trigger", "policy", "grant", "revoke"})
_BEFORE_ROUTINE = frozenset({"call", "exec", "execute"})
_BODY_STARTS = frozenset({"as", "is", "begin"})
_NAME_PART = re.compile(r'"([^"]+)"|`([^`]+)`|\[([^\]]+)\]|([^.]+)')


class SqlReader(Recorder):
    def __init__(self, text: str) -> None:
        super().__init__(text.encode(errors="replace"), None)

    def read(self) -> tuple[Declarations, Outline]:
        tokens: list[Token] = []
        for token in tokens_of(self.source):
            if token.kind != "comment":
                tokens.append(token)
            else:
                is_alone = not tokens or tokens[-1].end_point[0] < token.start_point[0]
                self.table.add_comment(token, is_alone=is_alone)
        statements = Statements(self.source)
        for statement in statements.split(tokens):
            self._statement(statement)
        return self.finish([f"syntax error near line {line}" for line in statements.unfinished[:1]])

    def _statement(self, tokens: list[Token]) -> None:
        kind, index = _created(tokens)
        if not kind:
            self._uses(tokens, 0)
            return
        definition = self._define(kind, tokens, index)
        context = self.context_of(definition)
        with self.block(replace(context, within=(ex.Import(definition.namespace),) if definition.namespace else ())):
            if kind == "package":
                self._package(definition, tokens[index + 1 :])
            else:
                self._uses(tokens, index + 1)
                definition.bases = tuple(ex.Typed(self._named(parent)) for parent in _parents(tokens))

    def _define(self, kind: str, tokens: list[Token], index: int) -> Definition:
        *qualifiers, name = _parts(tokens[index].text)
        body = next((token for token in tokens[index + 1 :] if token.word in _BODY_STARTS), None)
        schema = _schema(qualifiers)
        definition = self.define(kind, name, tokens[0], body, last=tokens[-1], qualifier=schema)
        definition.name, definition.namespace = name.lower(), schema
        if tokens[index - 1].word in ("function", "procedure"):
            definition.parameters = parameters_at(self.source, tokens[index].end_byte)
        if schema:
            self.definitions.append(replace(definition, namespace=ANY_SCHEMA))
        return definition

    def _package(self, package: Definition, tokens: list[Token]) -> None:
        """Each routine of an Oracle package runs up to the next, and lies in a namespace named after the package."""
        starts = [index for index, token in enumerate(tokens[:-1]) if token.word in ("function", "procedure")]
        self._uses(tokens[: starts[0]] if starts else tokens, 0)
        for start, end in zip(starts, [*starts[1:], len(tokens)], strict=False):
            part = tokens[start:end]
            routine = self._define("fn", part, min(1, len(part) - 1))
            routine.owner, routine.namespace = "", package.name
            routine.is_declaration = all(token.word != "begin" for token in part)
            with self.block(replace(self.context_of(routine), within=(ex.Import(package.name),))):
                self._uses(part, 2)

    def _uses(self, tokens: list[Token], start: int) -> None:
        words = [*(token.word for token in tokens), "", ""]
        subqueries = {word for index, word in enumerate(words) if words[index + 1 : index + 3] == ["as", "("]}
        before_table = _BEFORE_TABLE if _ON_A_TABLE.isdisjoint(words[:4]) else _BEFORE_TABLE | {"on"}
        lead = ""
        for index in range(start, len(tokens)):
            token, word = tokens[index], words[index]
            if token.kind == "name" and word not in subqueries and word not in _FILLERS:
                use = _use_of(words, index, lead, before_table)
                # What a trigger passes to its function does not go to parameters.
                if use is Use.CALL and words[index - 1] not in ("function", "procedure"):
                    self.use(use, self._call(token), token)
                elif use is not None:
                    self.use(use, self._named(token), token)
            if word == "," and "from" in words[max(index - 4, 0) : index - 1]:
                lead = "from"
            elif word not in _FILLERS or word == "table":
                lead = word

    def _call(self, name: Token) -> Expression:
        arguments = items_at(self.source, name.end_byte)
        return self._named(name) if arguments is None else ex.Call(self._named(name), (None,) * len(arguments))

    def _named(self, token: Token) -> Expression:
        *qualifiers, name = _parts(token.word)
        schema = _schema(qualifiers)
        return ex.Attribute(ex.Import(schema), name) if schema else self.free_name(name)


def _use_of(words: list[str], index: int, lead: str, before_table: frozenset[str]) -> Use | None:
    """How a name is used, going by the keyword that leads up to it and by what follows it."""
    following = words[index + 1]
    if lead in before_table:
        return Use.CALL if following == "(" and lead in ("from", "join") else Use.TYPE
    if lead in _BEFORE_ROUTINE:
        return Use.CALL
    if words[index - 1] in ("function", "procedure") or lead == "drop":
        return Use.FUNCTION
    is_whole_statement = "." in words[index] and following == ";" and lead in (";", "begin")
    return Use.CALL if following == "(" or is_whole_statement else None


def _created(tokens: list[Token]) -> tuple[str, int]:
    """The kind of symbol that a statement creates, if any, and the position of its name."""
    words = [token.word for token in tokens[: MAX_MODIFIERS + 6]]
    for index, word in enumerate(words[:MAX_MODIFIERS] if words[0] == "create" else ()):
        if word in _NOT_SYMBOLS:
            break
        if word in _KINDS:
            rest = (at for at in range(index + 1, len(words)) if words[at] not in ("if", "not", "exists", "body"))
            name = next(rest, 0)
            return (_KINDS[word], name) if name and tokens[name].kind == "name" else ("", 0)
    return "", 0


def _parents(tokens: list[Token]) -> list[Token]:
    """The tables that a table inherits from or is a partition of."""
    pairs = zip(tokens, tokens[1:], tokens[2:], strict=False) if "table" in (token.word for token in tokens[:4]) else ()
    return [
        name for first, second, name in pairs if (first.word, second.word) in (("inherits", "("), ("partition", "of"))
    ]


def _parts(name: str) -> list[str]:
    return ["".join(groups) for groups in _NAME_PART.findall(name)]


def _schema(qualifiers: list[str]) -> str:
    """A schema that is filled in at installation, like `@extschema@`, counts as the default one."""
    schema = qualifiers[-1].lower() if qualifiers else ""
    return "" if schema in _DEFAULT_SCHEMAS or schema.startswith("@") else schema


READERS = {"sql": SqlReader}
