"""Arguments drawn from the indexed folder. None comes twice until all of its kind have been used."""

import json
import math
import random
import re
import time
from collections import Counter
from collections.abc import Iterator
from itertools import count, cycle
from typing import NamedTuple

from benchmarks.speed.clients import Client
from benchmarks.speed.forms import Form
from benchmarks.speed.report import Failure
from muniment.features.code.call_sites import PATHS_ON_A_PAGE
from muniment.ingest.readers import reader_for

_HUBS = 60
_NOTES = 1000
_PAGES_OF_CALLS = 8
_NOTE_READERS = "markdown", "rst", "plain"
_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+")


class Callee(NamedTuple):
    file: str
    name: str


class Samples:
    def __init__(self, form: Form, client: Client) -> None:
        self._form, self._client, self._chance = form, client, random.Random(1)
        self.paths = list(self._indexed_paths())
        pages = range(len(self.paths) // PATHS_ON_A_PAGE + 1)
        asked = (json.dumps({"page": page}) for page in pages[:: math.ceil(len(pages) / _PAGES_OF_CALLS)])
        lines = (line for page in asked for line in form.run("call", "export_calls", page).splitlines())
        sites = map(json.loads, filter(None, lines))
        calls = Counter(Callee(site["target_file"], site["target_name"]) for site in sites if site["certain"])
        self.callees = [callee for callee, _ in calls.most_common() if callee.name.isidentifier()]
        """The most called come first."""
        note_paths = [path for path in self.paths if reader_for(path) in _NOTE_READERS]
        note_paths = list(filter(self._sentences, self._chance.sample(note_paths, min(len(note_paths), _NOTES))))
        if len(self.callees) < 4 or not note_paths:
            raise Failure("The folder needs some code and some notes. Add a source, or `--notes 100`.")
        third = min(_HUBS, len(self.callees) // 3)
        # The symbols that are asked about and those that are renamed must not be the same.
        self.renameable = self.callees[(len(self.callees) + third) // 2 :]
        ordinary = self.callees[third : -len(self.renameable)]
        self.hubs = cycle(self.callees[:third])
        self.symbols = self._shuffled(ordinary)
        self.notes = self._shuffled(note_paths)
        self.numbers = count(int(time.time()) % 100_000 * 1000)  # They differ from those of an earlier run in place.

    def locate(self, callee: Callee) -> dict[str, str] | None:
        """Its entry in the answer of `code_find_symbol`."""
        found = self._client.ask("code_find_symbol", name=f"{callee.file}:{callee.name}").result
        return next((symbol for symbol in found if symbol["source"] == callee.file), None)

    def id_of(self, callees: Iterator[Callee]) -> str:
        return next(found["id"] for callee in callees if (found := self.locate(callee)))

    def code_question(self) -> str:
        callee = next(self.symbols)
        name, file = (" ".join(_WORD.findall(text)[-4:]).lower() for text in (callee.name, callee.file))
        return f"how does {name} work in {file}"

    def notes_question(self) -> str:
        return f"what about {self._chance.choice(self._sentences(next(self.notes)))}"

    def _sentences(self, note: str) -> list[str]:
        text = (self._form.folder / note).read_text(errors="replace")
        return re.findall(r"(?:\w+ ){6,9}\w+", text[:4000])

    def _indexed_paths(self) -> Iterator[str]:
        cursor = ""
        while cursor is not None:
            reply = self._client.ask("aingle_sources", cursor=cursor)
            yield from (source["path"] for source in reply.result)
            more = re.search(r'cursor "(.+?)"', reply.notice)
            cursor = more and more[1]

    def _shuffled(self, items: list) -> Iterator:
        return cycle(self._chance.sample(items, len(items)))
