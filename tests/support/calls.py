"""Files in, readable edges out, with no database. Texts are dedented, and a first empty line is dropped."""

from textwrap import dedent

from muniment.ingest.code.catalog import code_reader_for
from muniment.ingest.code.linker import CodeLinker
from muniment.ingest.code.outliner import outline_code
from muniment.shared.links import Place, Predicate
from muniment.shared.outline import qualified_name


def read(path, text):
    return outline_code(dedent(text).removeprefix("\n"), code_reader_for(path))


def symbols(path, text):
    """The file's symbols by their keys, in order."""
    return {symbol.key: symbol for symbol in read(path, text)[1].symbols}


def link(files):
    linker = CodeLinker()
    outlines = {}
    for path, text in files.items():
        interface, outlines[path] = read(path, text)
        linker.put(Place("main", path), interface)
    return {path: linker.link(Place("main", path), outline) for path, outline in outlines.items()}


def edges(files, predicate):
    """Sorted, distinct lines like `cron.py:nightly -> keys.py:Ring.rotate`. A bare path is the file itself."""
    return sorted(
        {
            f"{label(path, edge.source_key)} -> {label(edge.target.path, edge.target_key)}"
            for path, links in link(files).items()
            for edge in links.edges
            if edge.predicate is predicate
        }
    )


def calls(files):
    return edges(files, Predicate.CALLS)


def uncertain_calls(files):
    return edges(files, Predicate.CALLS_UNCERTAIN)


def label(path, key):
    repeat = key.rpartition("@")[2]
    return f"{path}:{qualified_name(key)}{f'@{repeat}' if repeat.isdigit() else ''}" if key else path
