"""Choose a header's reader by the lines that only one of the languages can have."""

import re

from muniment.ingest.code.languages.c.reader import CReader
from muniment.ingest.code.languages.cpp.reader import CppReader
from muniment.ingest.code.languages.objc.reader import ObjectiveCReader

_OBJECTIVE_C = re.compile(
    r"\n[ \t]*+(?:@(?:interface|protocol|implementation|import)\b|@class \w+[;,]|#import\b|typedef NS_)"
)
_CPP = re.compile(
    r"\n[ \t]*+(?:namespace\b[\w: ]*+\s*\{|template\s*<|class [\w ()]++\s*[:{;]|(?:public|private|protected):"
    r"|using [\w: ]++[=;]|enum class |virtual |constexpr |#include <[a-z_]++>|[^\n/*\"#:]*+::[\w~]"
    r"|[\w *&]++\(const \w++ ?&)"
)


def read_header(text: str) -> CReader:
    lines = f"\n{text}"
    if _OBJECTIVE_C.search(lines):
        return ObjectiveCReader(text)
    return CppReader(text) if _CPP.search(lines) else CReader(text)


READERS = {"c-header": read_header}
