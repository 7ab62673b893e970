"""The types that JSDoc comments give to JavaScript."""

import re
from collections.abc import Callable

from muniment.ingest.code import expressions as ex
from muniment.ingest.code.expressions import Expression
from muniment.ingest.code.languages.typescript.syntax import PREDEFINED
from muniment.ingest.code.reading.doc_types import LIST, documented_value
from muniment.ingest.code.reading.symbols import SymbolTable

RETURNED = "@returns"
VARIABLE = "@type"

_TAG = re.compile(r"(@param|@returns?|@type)\s*\{([^{}]*)\}\s*\[?([\w$.]*)")
_KEYS = {"@return": RETURNED, "@returns": RETURNED, "@type": VARIABLE}
_WORDS = {**PREDEFINED, "null": ex.NOTHING, "undefined": ex.NOTHING}
_BUILT_IN = frozenset({LIST, "Array", "Promise", "Map", "Set", "Iterable", "Record", "RegExp", "Date", "Buffer"})


def documented_types(doc: str, table: SymbolTable, value_of_path: Callable[[str], Expression]) -> dict[str, Expression]:
    """The value of each parameter by its name, and those under `RETURNED` and `VARIABLE`."""

    def named(name: str, arguments: tuple[Expression, ...]) -> Expression:
        if name.lower() in _WORDS:
            return _WORDS[name.lower()]
        if name in _BUILT_IN:
            return ex.builtin("Array" if name == LIST else name, *arguments)
        # Nothing checks these names, so one that the file neither defines nor imports may still be the vault's.
        is_known = table.has_word(name.partition(".")[0]) and name not in ("Object", "Function")
        return ex.Typed(value_of_path(name), arguments) if is_known else None

    return {_KEYS.get(tag, name): documented_value(written, named) for tag, written, name in _TAG.findall(doc)}
