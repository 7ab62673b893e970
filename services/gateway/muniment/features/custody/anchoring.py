"""Make missing anchors again, at the owner's word."""

from contextlib import closing

from muniment.engine.home import Home
from muniment.features.custody.verify import replay_log
from muniment.features.memory.memory import Memory, open_trail
from muniment.graph.signed.anchor import Anchor, anchor_files
from muniment.graph.vault.store import schema_name


def renew_missing_anchors(home: Home) -> int:
    """Return how many logs got one. Each is first checked in full, and against its second anchor if it has one."""
    renewed = 0
    for record in home.store.vaults():
        if not anchor_files(home.paths, schema_name(record.id))[0].exists():
            with closing(home.store.open_vault(record.id)) as store:
                with store.schema.snapshot():
                    replay_log(store)
                renewed += _renew(Anchor(home.paths, store.log))
    if (memory := home.service(Memory)).is_in_use:
        with memory.held():
            renewed += _renew(memory.store.anchor)
        trail = home.service(open_trail)
        trail.checked(is_quick=False)
        renewed += _renew(trail.anchor)
    return renewed


def _renew(anchor: Anchor) -> bool:
    was_missing = not anchor.file.exists()
    anchor.renew()
    return was_missing
