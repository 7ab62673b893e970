"""List the files of a commit with the hashes by which the index would know them."""

import os

import pygit2
from blake3 import blake3

from muniment.features.history.jobs import ListingJob
from muniment.ingest.code.catalog import may_be_script, script_reader_for
from muniment.ingest.files.scan import Scanner
from muniment.ingest.readers import size_limit
from muniment.shared.git.repository import (
    MissingObject,
    changed_files,
    filter_check,
    folder_in,
    open_repository,
    read_small_blob,
)
from muniment.shared.history import Blob
from muniment.shared.links import Place
from muniment.shared.settings import Settings

# The next commit to be listed has nearly all the blobs of the last one.
_last_listed: dict[tuple[str, str], Blob] = {}


def list_commit(job: ListingJob, settings: Settings) -> list[tuple[Place, Blob]]:
    repository, scanner = open_repository(job.top), Scanner(job.roots)
    listing, is_filtered = [], filter_check(repository)
    for path, _, id in changed_files(None, folder_in(repository, job.commit, job.folder), job.folder):
        place = scanner.place_of(os.path.join(job.top, path))
        if id and place and (reader := reader_of_blob(repository, scanner, place, id, settings)):
            # A filter, as git-crypt's, stores other bytes than the file has, and its program is never run here.
            blob = Blob(id, reader) if is_filtered(path) else _last_listed.get((id, reader))
            listing.append((place, blob or _hashed(repository, id, reader, settings)))
    _last_listed.clear()
    _last_listed.update({(blob.id, blob.reader): blob for _, blob in listing if blob.content_hash})
    return listing


def reader_of_blob(
    repository: pygit2.Repository, scanner: Scanner, place: Place, id: str, settings: Settings
) -> str | None:
    if (reader := scanner.reader_of(place)) or not may_be_script(place.path):
        return reader
    try:
        return script_reader_for(read_small_blob(repository, id, settings.max_code_bytes) or b"")
    except MissingObject:
        return None


def _hashed(repository: pygit2.Repository, id: str, reader: str, settings: Settings) -> Blob:
    try:
        content = read_small_blob(repository, id, size_limit(reader, settings))
    except MissingObject:
        content = None
    if content is None:
        return Blob(id, reader)
    return Blob(id, reader, blake3(content).digest(), blake3(content.replace(b"\n", b"\r\n")).digest())
