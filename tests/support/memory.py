"""Memory inside the test's own process, on a real Postgres, with an owner who signs as the command line does."""

import json
from contextlib import contextmanager
from itertools import count

import msgspec
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

from muniment.engine.context import OWNER, Caller, Context, Grant
from muniment.engine.home import Home
from muniment.engine.registry import invoke
from muniment.features.memory.memory import Memory
from muniment.gateway.cli.owner.owner_signer import OwnerSigner
from muniment.graph.cluster import Cluster
from muniment.shared.actions import Signer
from muniment.shared.paths import HomePaths
from muniment.shared.settings import Settings
from tests.support.vaults import copy_blank_cluster

AGENT = Caller("claude", frozenset({Grant.READ, Grant.PROPOSE}))
_keys = count()


@contextmanager
def local_home(folder):
    paths = HomePaths.under(folder)
    copy_blank_cluster(paths)
    cluster = Cluster(paths)
    cluster.start()
    try:
        cluster.wait_until_ready()
        home = Home(paths, Settings(), cluster.url, runner=None)
        yield home
        home.close()
    finally:
        cluster.stop()


class Owner:
    """`call` runs an operation as the owner, and returns its JSON result."""

    def __init__(self, call, key=None, is_registered=False):
        self.call = call
        self.signer = Signer(key or Ed25519PrivateKey.generate())
        self.signing = OwnerSigner(call, lambda: self.signer)
        if not is_registered:
            self.signing.register()

    def add(self, type, subject, supersedes=(), key="", sensitive=(), forced=False, vault="", **payload):
        fields = {"key": key, "payload": payload, "sensitive": list(sensitive), "forced": forced, "vault": vault}
        body = self.signing.body(subject=subject, **fields)
        parents = self.call("memory_prepare", type=type, body=body, supersedes=supersedes)["parents"]
        return self.signing.write(type, body, self.signing.fetch(parents)).id

    def correct(self, id, field, value):
        subject = self.call("get_event", id=id)["subject"]
        return self.add("event.corrected", subject, [id], field=field, new_value=value)

    def decide(self, type, *ids, **payload):
        return self.signing.decide(type, self.signing.fetch(ids), **payload).id

    def approve(self, *ids):
        return self.decide("event.approved", *ids)

    def reject(self, *ids):
        return self.decide("event.rejected", *ids)

    def revert(self, *ids):
        return self.decide("event.reverted", *ids)


class LocalMemory:
    """Empties the home's memory, and gives it an owner."""

    def __init__(self, home, **settings):
        self.home = home
        home.close_services()
        home.settings = Settings(**{"proposals_per_hour": 10**9} | settings)
        home.store.schema.run("DROP SCHEMA IF EXISTS memory, memory_audit CASCADE")
        for file in [*home.paths.anchors.glob("memory*"), *home.paths.keys.glob("[mo]*")]:
            file.unlink()
        self.owner = Owner(self.call)

    def text(self, operation, caller=OWNER, /, **arguments):
        return invoke(operation, Context(self.home, caller), msgspec.to_builtins(arguments)).text

    def call(self, operation, caller=OWNER, /, **arguments):
        return json.loads(self.text(operation, caller, **arguments))

    def propose(self, type="note.added", subject="project:atlas", payload=None, caller=AGENT, **more):
        arguments = {"payload": payload or {"text": "A note."}, "idempotency_key": f"k{next(_keys)}"} | more
        return self.call("propose_event", caller, type=type, subject=subject, **arguments)["event_id"]

    def facts(self):
        """The text of each current fact, as an agent reads it."""
        return sorted(item["text"] for item in self.call("get_summary", AGENT)["items"])

    def restart(self):
        self.home.close_services()

    @contextmanager
    def store(self):
        with self.home.service(Memory).held():
            yield self.home.service(Memory).store
