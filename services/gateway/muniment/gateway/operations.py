"""Every module that declares operations. A door takes the registry from here, so that it is complete."""

import muniment.features.access.operations
import muniment.features.board.operations
import muniment.features.browse.operations
import muniment.features.code.operations
import muniment.features.code.route_operations
import muniment.features.custody.operations
import muniment.features.custody.owner_operations
import muniment.features.custody.store_operations
import muniment.features.custody.sync_operations
import muniment.features.drift.operations
import muniment.features.explore.operations
import muniment.features.history.operations
import muniment.features.impact.operations
import muniment.features.memory.operations
import muniment.features.memory.owner_operations
import muniment.features.memory.review_operations
import muniment.features.notes.operations
import muniment.features.review.operations
import muniment.features.search.operations
import muniment.features.sources.operations
import muniment.features.unused.operations
import muniment.features.vaults.operations
import muniment.gateway.browser.operations
import muniment.gateway.clients.operations  # noqa: F401
from muniment.engine.registry import invoke, operations

__all__ = ["invoke", "operations"]
