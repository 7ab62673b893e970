"""A running server, with what every section needs in order to use it."""

import os
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass

from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

from benchmarks.speed.clients import HttpClient
from benchmarks.speed.edits import Editor
from benchmarks.speed.forms import Form
from benchmarks.speed.report import wait_for
from benchmarks.speed.samples import Samples
from muniment.shared.private_files import write_private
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


def _owner(form: Form) -> Owner:
    """Its key is kept, so that a home can be measured again."""
    file = form.home.folder / "benchmark-owner.key"
    if not (is_registered := file.exists()):
        write_private(file, os.urandom(32))
    return Owner(form.call, Ed25519PrivateKey.from_private_bytes(file.read_bytes()), is_registered)


@contextmanager
def serve(form: Form, token: str, vectors: bool, repeats: int) -> Iterator[Served]:
    with form.serving(vectors), closing(HttpClient(form.port, token)) as client:
        wait_for(lambda: client.health().get("vectors_ready" if vectors else "ready"))
        samples, owner = Samples(form, client), _owner(form)
        facts = [
            owner.add(
                "decision.made",
                f"decision:{next(samples.numbers)}",
                decision=f"Keep `{next(samples.symbols).name}` as it is.",
            )
            for _ in range(_FACTS)
        ]
        yield Served(form, vectors, repeats, token, client, samples, Editor(form.folder, client, samples), facts)
