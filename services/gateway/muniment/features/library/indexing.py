"""Turn files into shards. Workers do this for many files and store the result, and the engine does it for a few."""

import unicodedata
from collections.abc import Collection, Iterator
from typing import NamedTuple

import Stemmer

from muniment.features.library.documents import Document, corpus_of, file_document
from muniment.features.library.jobs import in_batches
from muniment.features.library.opening import IndexedFile, IndexedNote
from muniment.features.library.parts import add_document
from muniment.graph.catalog import File
from muniment.graph.contents import Contents
from muniment.graph.keywords.building import ShardBuilder
from muniment.graph.keywords.shards import Shard
from muniment.graph.keywords.stored import StoredShards
from muniment.graph.vault.store import VaultStore
from muniment.ingest.readers import READER_VERSION
from muniment.shared.settings import MIB
from muniment.shared.version import VERSION

SHARD_CHARS = 16 * MIB
"""Building a shard takes some twenty times its text in memory, and each shard adds to the time of a question."""
_OPENED_CHARS = MIB
_SHARD_FORMAT = 1


class BuiltShard(NamedTuple):
    files: list[IndexedFile]
    shard: Shard


def stored_shards(store: VaultStore) -> StoredShards[list[IndexedFile]]:
    version = f"{_SHARD_FORMAT} {VERSION} {READER_VERSION} {Stemmer.version()} {unicodedata.unidata_version}"
    return StoredShards(store.schema, store.keys, list[IndexedFile], version)


def store_shards(store: VaultStore, job_id: int, files: list[File]) -> None:
    stored = stored_shards(store)
    # The job may have waited while one of its files was forgotten.
    current = stored.current_actions([file.id for file in files])
    built = list(build_shards(store.contents, [file for file in files if file.action in current]))
    with store.schema.transaction():
        if store.jobs.finish(job_id):
            for each in built:
                stored.add(*each)


def build_shards(contents: Contents, files: Collection[File]) -> Iterator[BuiltShard]:
    """Files whose passages are not in the cache are left out."""
    builder, indexed = ShardBuilder(), []
    for file, document in _documents(contents, sorted(files, key=lambda file: file.place)):
        add_document(builder, document)
        indexed.append(_indexed(file, document))
        if builder.chars >= SHARD_CHARS:
            yield BuiltShard(indexed, builder.build())
            builder, indexed = ShardBuilder(), []
    if indexed:
        yield BuiltShard(indexed, builder.build())


def _documents(contents: Contents, files: list[File]) -> Iterator[tuple[File, Document]]:
    for batch in in_batches(files, _OPENED_CHARS):
        readings = {file.id: contents.reading_of(file.version) for file in batch}
        passages = contents.passages(set(readings.values()))
        read = [file for file in batch if readings[file.id] in passages]
        outlines = contents.logged.get({file.version.outline for file in read})
        for file in read:
            corpus, outline = corpus_of(file.version.is_note, file.version.symbol_count), outlines[file.version.outline]
            yield file, file_document(file.id, file.place, corpus, outline, passages[readings[file.id]])


def _indexed(file: File, document: Document) -> IndexedFile:
    note = None
    if file.version.is_note:
        note = IndexedNote(document.title, document.aliases, document.tags, document.properties, document.stated_date)
    return IndexedFile(file.id, file.action, document.passage_count, document.language, document.side_role, note)
