"""Choose a header's reader by the lines that only one of the languages can have."""

import re

from muniment.ingest.code.languages.c.reader import CReader
from muniment.ingest.code.languages.c.syntax import broken_declaration
from muniment.ingest.code.languages.cpp.reader import CppReader
from muniment.ingest.code.languages.objc.reader import ObjectiveCReader

_OBJECTIVE_C = re.compile(
    r"\n[ \t]*+(?:@(?:interface|protocol|implementation|import)\b|@class \w+[;,]|#import\b|typedef NS_)"
)
_CPP = re.compile(
    r"\n[ \t]*+(?:namespace\b[\w: ]*+\s*\{|template\s*<|class [\w ()]++\s*[:{;]|(?:public|private|protected):"
    r"|using [\w: ]++[=;]|enum class |virtual |constexpr |#include <[a-z_]++>|[^\n/*\"#:]*+::[\w~]"
    r"|[\w *&]++\(const \w++ ?&|__(?:global|device|host)__)"
)


def read_header(text: str) -> CReader:
    lines = f"\n{text}"
    if _OBJECTIVE_C.search(lines):
        return ObjectiveCReader(text)
    if _CPP.search(lines):
        return CppReader(text)
    as_c = CReader(text)
    # C++ of plain structs has no telling line, but C's grammar stumbles over its methods, bases and defaults.
    if broken_declaration(as_c.root) and not (as_cpp := CppReader(text)).root.has_error:
        return as_cpp
    return as_c


READERS = {"c-header": read_header}
