"""A vault's past: the commits that were imported from git, and the versions of files that its own log has seen."""

import os
from collections import defaultdict
from collections.abc import Collection, Mapping
from typing import NamedTuple

from blake3 import blake3
from msgspec.msgpack import encode

from muniment.graph.catalog import open_change, subject_of
from muniment.graph.sealed import SealedColumn
from muniment.graph.signed.log import Entry, Log
from muniment.shared.actions import Action, salted
from muniment.shared.file_versions import FileChange
from muniment.shared.history import Difference, Window
from muniment.shared.keys import Keys

HISTORY_IMPORT = "history.import"
_WINDOW = SealedColumn("commit_windows.sealed", Window, compressed=True)
_DIFFERENCE = SealedColumn("commits.sealed", Difference, compressed=True)


class Imported(NamedTuple):
    difference: Difference
    action: bytes


class Logged(NamedTuple):
    change: FileChange
    action: bytes
    clock: int


class History:
    def __init__(self, log: Log, keys: Keys) -> None:
        self._log = log
        self._schema = log.schema
        self._keys = keys

    def finished_states(self) -> set[bytes]:
        return {state for (state,) in self._schema.rows("SELECT state FROM commit_windows WHERE state IS NOT NULL")}

    def window(self, id: bytes) -> Window | None:
        sealed = self._schema.value("SELECT sealed FROM commit_windows WHERE id = %s", [id])
        return sealed and _WINDOW.open(self._keys, id, sealed)

    def begin_window(self, id: bytes, window: Window) -> None:
        self._schema.run(
            """INSERT INTO commit_windows VALUES (%s, NULL, %s)
               ON CONFLICT (id) DO UPDATE SET state = NULL, sealed = excluded.sealed""",
            [id, _WINDOW.seal(self._keys, id, window)],
        )

    def finish_window(self, id: bytes, state: bytes) -> None:
        self._schema.run("UPDATE commit_windows SET state = %s WHERE id = %s", [state, id])

    def stored_commits(self, ids: Collection[bytes]) -> set[bytes]:
        rows = self._schema.rows("SELECT id FROM commits WHERE id = ANY(%b)", [list(ids)]) if ids else []
        return {id for (id,) in rows}

    def commits(self, ids: Collection[bytes]) -> dict[bytes, Imported]:
        rows = (
            self._schema.rows("SELECT id, action, sealed FROM commits WHERE id = ANY(%b)", [list(ids)]) if ids else []
        )
        return {id: Imported(_DIFFERENCE.open(self._keys, id, sealed), action) for id, action, sealed in rows}

    def add_commits(self, differences: Mapping[bytes, Difference]) -> None:
        """One action covers them all. It holds only their digests, so the permanent log learns no name from git."""
        encoded = {id: encode(difference) for id, difference in differences.items()}
        digests = {id: blake3(difference).digest() for id, difference in encoded.items()}
        draft = self._log.draft(HISTORY_IMPORT, os.urandom(16), None, salted(encode(digests)))
        self._schema.run(
            "INSERT INTO commits SELECT id, %s, sealed FROM unnest(%b::bytea[], %b::bytea[]) AS new (id, sealed) "
            "ON CONFLICT DO NOTHING",
            [draft.action.hash, list(encoded), [_DIFFERENCE.seal_bytes(self._keys, *row) for row in encoded.items()]],
        )
        self._log.commit([draft])

    def changed_files(self, after: int) -> dict[int, int]:
        """Each file that has an action after this number and another before that, with its newest action's number."""
        rows = self._schema.rows(
            """SELECT subject, max(seq) FROM actions
               WHERE length(subject) = 8 AND subject IN (SELECT subject FROM actions WHERE seq > %s)
               GROUP BY subject HAVING count(*) > 1""",
            [after],
        )
        return {int.from_bytes(subject, signed=True): seq for subject, seq in rows}

    def versions(self, files: Collection[int], limit: int) -> dict[int, list[Logged]]:
        """The newest versions and retractions of each file, oldest first."""
        query = """SELECT seq, canonical, signature, sealed FROM unnest(%b::bytea[]) AS wanted (file),
                   LATERAL (SELECT * FROM actions WHERE subject = file ORDER BY seq DESC LIMIT %s) AS newest
                   JOIN bodies ON bodies.id = hash ORDER BY seq"""
        rows = self._schema.rows(query, [[subject_of(file) for file in files], limit]) if files else []
        versions = defaultdict(list)
        for seq, canonical, signature, sealed in rows:
            action = Action(canonical, signature)
            if change := open_change(self._log, Entry(seq, action, sealed)):
                versions[self._keys.node(change.place)].append(Logged(change, action.hash, action.claimed.clock))
        return versions

    def checkpoint_clocks(self, after: int) -> dict[int, int]:
        """When each later commit to the log was made, by the number of its last action."""
        query = "SELECT last_seq, canonical FROM checkpoints WHERE last_seq > %s ORDER BY last_seq"
        return {seq: Action(canonical, b"").claimed.clock for seq, canonical in self._schema.rows(query, [after])}
