"""Outline one code file or manifest. The result depends only on the text and the reader."""

from msgspec import ValidationError, msgpack

from muniment.ingest.code.catalog import is_manifest, language_module
from muniment.ingest.code.definitions import Declarations
from muniment.shared.outline import Interface, Outline


def outline_code(text: str, reader: str) -> tuple[Interface, Outline]:
    read = language_module(reader, "reader").READERS[reader]
    if is_manifest(reader):
        try:
            return Interface(reader, [], msgpack.encode(Declarations(settings=read(text)))), Outline()
        except ValidationError as error:
            return Interface(reader, [], msgpack.encode(Declarations())), Outline(problems=[str(error)])
        except (ValueError, TypeError, AttributeError, LookupError, OverflowError, RecursionError):
            # The file may be half written, or hold a list where its format wants a table.
            return Interface(reader, [], msgpack.encode(Declarations())), Outline(problems=["not a valid manifest"])
    walker = read(text)
    declarations, outline = walker.read()
    # Its helpers refer back to it, so its large tree would otherwise wait for the cycle collector.
    vars(walker).clear()
    return Interface(reader, [symbol.key for symbol in outline.symbols], msgpack.encode(declarations)), outline
