import threading
from concurrent.futures import ThreadPoolExecutor

from muniment.engine.background import BackgroundStages, Stage
from muniment.shared.errors import Unavailable


def stage(name, run):
    return Stage(name, lambda *_: run(), lambda _: True)


def test_a_wait_that_meets_a_start_ends_after_a_whole_run():
    runs = []
    stages = BackgroundStages([stage("quick", lambda: runs.append(1))], None)

    def start_and_wait(_):
        before = len(runs)
        stages.start()
        return stages.wait(["quick"], 60) and len(runs) > before

    with ThreadPoolExecutor(4) as threads:
        assert all(threads.map(start_and_wait, range(1000)))


def test_a_wait_is_only_for_the_stages_it_names_and_a_failure_is_kept():
    def fail():
        raise Unavailable("No repository.")

    may_end = threading.Event()
    stages = BackgroundStages([stage("vectors", may_end.wait), stage("history", fail)], None)
    stages.start()
    assert stages.wait(["history"], 60) and not stages.wait(["vectors"], 0)
    assert stages.problems == {"history": "No repository."}
    may_end.set()
    stages.close()
