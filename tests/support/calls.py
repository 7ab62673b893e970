"""Files in, readable edges out, with no database. Texts are dedented, and a first empty line is dropped."""

from textwrap import dedent

from muniment.ingest.code.catalog import code_reader_for
from muniment.ingest.code.linker import CodeLinker
from muniment.ingest.code.outliner import outline_code
from muniment.ingest.directory import SortedDirectory
from muniment.ingest.linkers import listed_lookups
from muniment.ingest.stored_files import StoredFiles, listing_of
from muniment.shared.links import Place, Predicate
from muniment.shared.outline import qualified_name


def read(path, text):
    return outline_code(dedent(text).removeprefix("\n"), code_reader_for(path))


def symbols(path, text):
    """The file's symbols by their keys, in order."""
    return {symbol.key: symbol for symbol in read(path, text)[1].symbols}


def stored(interfaces, loaded=None):
    """These files as those of a large vault. The places that are loaded are added to `loaded`."""

    def load(places):
        if loaded is not None:
            loaded.update(places)
        return {place: interfaces[place] for place in places}

    listings = {place: listing_of(listed_lookups(place, interface)) for place, interface in interfaces.items()}
    return StoredFiles({place: each.reader for place, each in interfaces.items()}, SortedDirectory(listings), load)


def summary(links):
    return {path: (sorted(each.edges), set(each.entry_points), each.unresolved) for path, each in links.items()}


def link_whole(readings):
    linker = CodeLinker()
    for path, (interface, _) in readings.items():
        linker.put(Place("main", path), interface)
    return {path: linker.link(Place("main", path), outline) for path, (_, outline) in readings.items()}


def link(files):
    """The files are also linked as a large vault's are, which must give the same."""
    readings = {path: read(path, text) for path, text in files.items()}
    links = link_whole(readings)
    large = CodeLinker(stored=stored({Place("main", path): each[0] for path, each in readings.items()}))
    assert summary({at: large.link(Place("main", at), each[1]) for at, each in readings.items()}) == summary(links)
    return links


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
