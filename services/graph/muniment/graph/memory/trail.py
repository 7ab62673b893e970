"""The audit trail: a second signed log, of attempts that added no event. It holds no content and never travels."""

import msgspec

from muniment.graph.migrate import open_migrated
from muniment.graph.signed.anchor import Anchor
from muniment.graph.signed.audit import checked_entries
from muniment.graph.signed.guards import check_guards
from muniment.graph.signed.log import Log
from muniment.shared.actions import salted
from muniment.shared.keys import Keys
from muniment.shared.paths import HomePaths

SCHEMA = "memory_audit"


class Outcome(msgspec.Struct, frozen=True, omit_defaults=True):
    outcome: str
    actor: str
    rule: str = ""
    event: str = ""


class Trail:
    def __init__(self, url: str, keys: Keys, paths: HomePaths) -> None:
        self._signer = keys.signer
        self.schema = open_migrated(url, SCHEMA, ["log"])
        self.log = Log(self.schema, keys)
        self.anchor = Anchor(paths, self.log)

    def close(self) -> None:
        self.schema.close()

    def add(self, *outcomes: Outcome) -> None:
        drafts = [self.log.draft("audit", b"", None, salted(msgspec.json.encode(outcome))) for outcome in outcomes]
        self.log.append(drafts)
        self.anchor.advance()

    def checked(self, is_quick: bool = True) -> list[tuple[int, Outcome]]:
        """Every outcome with its clock, oldest first."""
        check_guards(self.schema)
        self.anchor.check()
        with self.schema.snapshot():
            return [
                (header.clock, msgspec.json.decode(self.log.open_payload(entry), type=Outcome))
                for entry, header in checked_entries(self.log, {self._signer.public_key}, is_quick)
            ]
