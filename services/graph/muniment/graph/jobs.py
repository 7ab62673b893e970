"""Work that is planned but not yet committed. A worker is told only a job's id, so a broker learns nothing."""

import secrets
from collections.abc import Sequence

from muniment.graph.schema import Schema
from muniment.graph.sealed import SealedColumn
from muniment.shared.keys import Keys

_SEALED = SealedColumn("jobs.sealed", bytes, compressed=True)


class Jobs:
    def __init__(self, schema: Schema, keys: Keys) -> None:
        self._schema = schema
        self._keys = keys

    def add(self, descriptions: Sequence[bytes]) -> list[int]:
        jobs = {secrets.randbits(63): description for description in descriptions}
        rows = ((id, _SEALED.seal(self._keys, id, description)) for id, description in jobs.items())
        self._schema.copy("jobs", {"id": "int8", "sealed": "bytea"}, rows)
        return list(jobs)

    def begin(self, job: int) -> bytes | None:
        """Count an attempt and describe the job, unless it is finished or withdrawn."""
        sealed = self._schema.value("UPDATE jobs SET attempts = attempts + 1 WHERE id = %s RETURNING sealed", [job])
        return None if sealed is None else _SEALED.open(self._keys, job, sealed)

    def attempts(self, job: int) -> int | None:
        """None once the job is finished or withdrawn."""
        attempts: int | None = self._schema.value("SELECT attempts FROM jobs WHERE id = %s", [job])
        return attempts

    def finish(self, job: int) -> bool:
        """Call this first in the transaction that commits the work. Of several deliveries, only one gets True."""
        return self._schema.run("DELETE FROM jobs WHERE id = %s", [job]) == 1

    def withdraw_all(self) -> None:
        """Waits for commits under way. After it, no worker can commit a job that was planned before."""
        self._schema.run("DELETE FROM jobs")
