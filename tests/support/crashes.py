"""One home that is killed again and again, in the middle of some activity, and must recover unaided each time."""

import random
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from functools import cached_property

import psutil

from muniment.shared.errors import Unavailable
from tests.support.activities import ACTIVITIES
from tests.support.boards import SHOP, agreed_shop, with_git
from tests.support.custody import trust
from tests.support.endpoints import embedding_endpoint, settings_for
from tests.support.memory import Owner
from tests.support.processes import ROLES, kill, processes_of
from tests.support.projects import random_files
from tests.support.vaults import ScratchHome, ScratchVault, eventually, write_files

VICTIMS = {
    "engine": ["engine"],
    "postgres": ["postgres"],
    "everything": ROLES,
    "backend": ["backend"],
    "engine and guard": ["guard", "engine"],
    "worker": ["worker"],
}


def plan_of(number):
    """Indexing has the most moving parts, so it comes up most. Only it gives workers anything to do."""
    activities = ["indexing"] * 3 + list(ACTIVITIES)
    activity = activities[number % len(activities)]
    victims = list(VICTIMS) if activity == "indexing" else list(VICTIMS)[:-1]
    return activity, victims[(number // len(activities) + number % len(activities)) % len(victims)]


class Trial:
    def __init__(self, folder, clean_home=None):
        """Clean builds are made in `clean_home`, so that they share no cache with the victim."""
        self.folder = folder
        self._held = ExitStack()
        self.endpoint = self._held.enter_context(embedding_endpoint())
        self.home = ScratchHome(folder / "home", proposals_per_hour=10**9, debug=True, **settings_for(self.endpoint))
        self.clean_home = clean_home or ScratchHome(folder / "clean")
        self._held.enter_context(self.clean_home.connect())
        self._commands = []
        write_files(folder / "vault/project", random_files(random.Random(0), 60))
        self.vault = with_git(ScratchVault(self.home, folder / "vault", SHOP, history=True, vectors=True))
        self.vault.catch_up()
        agreed_shop(self.vault)
        self.owner = Owner(lambda operation, **arguments: self.vault.call(operation, **arguments))

    @cached_property
    def laptop(self):
        """The owner of a paired device, which is never killed."""
        other = Owner(self._held.enter_context(ScratchHome(self.folder / "laptop").connect()).call)
        trust(self.owner, other)
        trust(other, self.owner)
        return other

    def close(self):
        self.vault.close()
        self._held.close()
        eventually(lambda: not processes_of(self.home))

    def command(self, *words):
        """Run a command, which dies when everything does."""
        with self.home.start(*words) as process:
            self._commands = [psutil.Process(process.pid)]
            process.communicate()
        return process

    def survive(self, seed, activity_name, victim):
        """Whether the kill made a step fail."""
        rng = random.Random(seed)
        activity = ACTIVITIES[activity_name](self, random.Random(seed))
        started = time.monotonic()
        activity.step()
        # Timing one step first spreads the moments evenly over a step, however fast the machine is.
        was_cut_short = self._kill_during(activity, victim, rng.uniform(0, 1.5) * (time.monotonic() - started))
        if "engine" in VICTIMS[victim] and activity.home is self.home:
            self._start_again(may_leave_postgres=victim == "engine and guard")
        elif victim != "worker":
            eventually(self._answers)
        assert not (was_cut_short and victim == "worker")
        self.vault.call("verify")
        self.vault.catch_up()
        self.vault.call("verify")
        self.owner.signing.info.clock = self.vault.call("memory_owner_info")["clock"]
        activity.check()
        return was_cut_short

    def _kill_during(self, activity, victim, delay):
        is_over = threading.Event()

        def keep_busy():
            try:
                while not is_over.is_set():
                    activity.step()
            except Unavailable:
                return True
            return False

        with ThreadPoolExecutor(1) as thread:
            busy = thread.submit(keep_busy)
            time.sleep(delay)
            doomed = [process for role in VICTIMS[victim] for process in processes_of(activity.home, role)]
            # Orphaned backends answer for a moment yet, which must not pass for a recovery.
            orphans = processes_of(activity.home, "backend") if victim == "postgres" else []
            kill(doomed + (self._commands if victim == "everything" else []))
            is_over.set()
            eventually(lambda: not set(orphans) & set(processes_of(activity.home)))
            return busy.result()

    def _start_again(self, may_leave_postgres):
        """With its guard gone too, only the next start can stop Postgres."""
        self.vault.close()
        left = processes_of(self.home)
        if not may_leave_postgres:
            eventually(lambda: not processes_of(self.home))
        git, self.vault = self.vault.git, ScratchVault(self.home, self.vault.folder, {}, history=True, vectors=True)
        self.vault.git = git
        eventually(lambda: not set(left) & set(processes_of(self.home)))

    def _answers(self):
        """The engine starts Postgres again, and Postgres its backends. Until then, requests are refused."""
        try:
            return self.vault.call("vault_list")
        except Unavailable:
            return False
