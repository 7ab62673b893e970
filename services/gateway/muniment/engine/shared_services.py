"""What all the vaults of a home use. A vault is given this, and knows nothing else of its home."""

from muniment.engine.services import HasServices
from muniment.graph.home_store import HomeStore
from muniment.ingest.scheduler import Scheduler
from muniment.shared.paths import HomePaths
from muniment.shared.settings import Settings


class SharedServices(HasServices):
    def __init__(self, paths: HomePaths, settings: Settings, store: HomeStore, scheduler: Scheduler) -> None:
        super().__init__()
        self.paths = paths
        self.settings = settings
        self.store = store
        self.scheduler = scheduler
