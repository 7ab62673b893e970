"""A running server, with what every section needs in order to use it."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass

from benchmarks.speed.clients import HttpClient
from benchmarks.speed.edits import Editor
from benchmarks.speed.forms import Form
from benchmarks.speed.report import wait_for
from benchmarks.speed.samples import Samples
from tests.support.memory import Owner

_FACTS = 5


@dataclass
class Served:
    form: Form
    vectors: bool
    repeats: int
    token: str
    client: HttpClient
    samples: Samples
    editor: Editor
    facts: list[str]
    """The ids of some approved decisions."""


@contextmanager
def serve(form: Form, token: str, vectors: bool, repeats: int) -> Iterator[Served]:
    with form.serving(vectors), closing(HttpClient(form.port, token)) as client:
        wait_for(lambda: client.health().get("vectors_ready" if vectors else "ready"))
        samples, owner = Samples(form, client), Owner(form.call)
        facts = [
            owner.add(
                "decision.made",
                f"decision:{next(samples.numbers)}",
                decision=f"Keep `{next(samples.symbols).name}` as it is.",
            )
            for _ in range(_FACTS)
        ]
        yield Served(form, vectors, repeats, token, client, samples, Editor(form.folder, client, samples), facts)
