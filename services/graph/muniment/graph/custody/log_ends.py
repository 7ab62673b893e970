"""Hold all of a home's logs still, to learn where each of them ends."""

from collections.abc import Iterator
from contextlib import closing, contextmanager

from muniment.graph.custody.tables import all_tables
from muniment.graph.schema import Schema
from muniment.graph.signed.log import Log
from muniment.shared.keys import Keys


@contextmanager
def logs_held_still(url: str, keys: Keys) -> Iterator[dict[str, bytes]]:
    """By schema, the hash of each log's newest checkpoint. Nothing is appended, and no job runs, until this is left."""
    with closing(Schema(url, "public")) as home, home.between_jobs():
        ends = {}
        for name in (table.schema for table in all_tables(home) if table.name == "checkpoints"):
            with home.within(name):
                home.lock("log")
                if tip := Log(home, keys).tip():
                    ends[name] = tip.action.hash
        yield ends
