"""Tell which files were linked again between two moments, so that only their edges need be read."""

from typing import NamedTuple

import numpy as np

from muniment.graph.numbering import NO_NUMBERS, Numbers, positions_in
from muniment.graph.schema import Schema

_ROW = np.dtype([("file", ">i8"), ("version", ">u4")])


class LinkVersions(NamedTuple):
    files: Numbers = NO_NUMBERS
    """In order."""
    versions: Numbers = NO_NUMBERS

    def changed_since(self, earlier: "LinkVersions") -> list[int]:
        """The files that are new or gone, or may have other symbols or edges."""
        return list({*self._lacking_in(earlier).tolist(), *earlier._lacking_in(self).tolist()})

    def _lacking_in(self, other: "LinkVersions") -> Numbers:
        theirs = np.append(other.versions, -1)[positions_in(other.files, self.files)]
        lacking: Numbers = self.files[self.versions != theirs]
        return lacking


def link_versions(schema: Schema) -> LinkVersions:
    # Whatever changes a file's symbols or edges also writes its row here, and so changes that row's xmin.
    packed = schema.value("SELECT string_agg(int8send(file) || xidsend(xmin), '') FROM linking")
    rows = np.frombuffer(packed or b"", _ROW)
    files = rows["file"].astype(np.int64)
    order = np.argsort(files)
    return LinkVersions(files[order], rows["version"][order].astype(np.int64))
