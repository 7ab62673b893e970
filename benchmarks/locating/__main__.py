"""Score `code_explore` on the later commits of some repositories, and fit its weights.

PROJECTS is a JSON file: {"name": {"repository": "path of a clone", "base": "commit", "last": "commit"}}. WORK keeps the
checkouts and their index between runs. With --fit, each project is scored by a fit to the other projects alone.
"""

import argparse
import json
import os
import time
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from statistics import fmean, median
from unittest.mock import patch

from benchmarks.locating.fitting import example_of, fit
from benchmarks.locating.tasks import Task, clone_at, shown_places, tasks_of
from muniment.engine.context import OWNER, Context
from muniment.engine.home import Home
from muniment.engine.vault import Use
from muniment.features.background import STAGES
from muniment.features.explore import ranking
from muniment.features.explore.by_task import read_task
from muniment.features.explore.exploring import begin
from muniment.features.explore.mentions import Mentions
from muniment.features.explore.operations import DEFAULT_BYTES
from muniment.gateway.operations import invoke
from muniment.graph.cluster import Cluster
from muniment.ingest.runners.pool import ProcessPool
from muniment.shared.paths import HomePaths
from muniment.shared.settings import load_settings


@contextmanager
def home_in_this_process(folder):
    """Fitting reads the signals, which no door gives out."""
    os.environ["MUNIMENT_HOME"] = str(folder)
    paths = HomePaths.find()
    settings, cluster = load_settings(paths.settings), Cluster(paths)
    with ExitStack() as running:
        running.callback(cluster.stop)
        cluster.start()
        cluster.wait_until_ready()
        pool = running.enter_context(closing(ProcessPool(cluster.url, settings.workers)))
        yield running.enter_context(closing(Home(paths, settings, cluster.url, pool, STAGES)))


@contextmanager
def indexed(home, folder, vectors):
    """History is read far more quickly before the vault is served."""
    record, stages = home.find_vault(folder, False, "create"), [stage.name for stage in STAGES]
    with home.use(record, Use(vectors=vectors, history=True)) as vault:
        vault.indexer.request()
        vault.wait_for(stages)
        with home.use(record, Use(serve=True)):
            vault.wait_for(stages)
            yield lambda: Context(home, OWNER, vault)


def prepare(work, name, project):
    if not (file := work / f"{name}.json").exists():
        repository = Path(project["repository"]).resolve()
        clone_at(repository, project["base"], work / name)
        file.write_text(json.dumps(tasks_of(repository, project["base"], project["last"])))
    return [Task(*each) for each in json.loads(file.read_text())]


def examples_of(new_context, tasks):
    examples = []
    for task in tasks:
        draft, messages = begin(new_context(), DEFAULT_BYTES)
        mentions = Mentions(draft.context, draft.view, task.question)
        examples.append(example_of(task, read_task(draft, task.question, mentions, messages).pool))
    return examples


def score(new_context, tasks):
    places, sizes, seconds = [], [], []
    for task in tasks:
        start = time.process_time()
        answer = invoke("code_explore", new_context(), {"question": task.question}).text
        seconds.append(time.process_time() - start)
        places.append(shown_places(task, answer))
        sizes.append(len(answer.encode()))
    figures = {"recall": fmean(map(fmean, places)), "any": fmean(map(any, places)), "all": fmean(map(all, places))}
    return figures | {"kB": fmean(sizes) / 1000, "processor ms": 1000 * median(seconds)}


def show(title, figures):
    print(f"{title:16}", *(f"{name} {value:.3f}" for name, value in figures.items()), sep="  ", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("projects", type=Path, metavar="PROJECTS")
    parser.add_argument("work", type=Path, metavar="WORK")
    parser.add_argument("--skip-vectors", action="store_true")
    parser.add_argument("--fit", action="store_true", help="and write the weights, for use with vectors or without")
    asked = parser.parse_args()
    work, vectors = asked.work.resolve(), not asked.skip_vectors
    tasks = {name: prepare(work, name, each) for name, each in json.loads(asked.projects.read_text()).items()}
    with home_in_this_process(work / "home") as home, ExitStack() as held:
        contexts = {name: held.enter_context(indexed(home, work / name, vectors)) for name in tasks}
        weights = dict.fromkeys(tasks, ranking.fitted_weights())
        if asked.fit:
            examples = {name: examples_of(contexts[name], tasks[name]) for name in tasks}
            names = max((each.names for of_one in examples.values() for each in of_one), key=len)

            def fit_without(left_out):
                return fit([each for name in tasks if name != left_out for each in examples[name]], names)

            shipped = list(ranking.fitted_weights())
            shipped[0 if vectors else -1] = fit_without(None)
            ranking.WEIGHTS_FILE.write_text(json.dumps(shipped, indent=2) + "\n")
            weights = {name: [fit_without(name), shipped[-1]] for name in tasks}
        scores = []
        for name in tasks:
            with patch.object(ranking, "fitted_weights", return_value=weights[name]):
                scores.append(score(contexts[name], tasks[name]))
            show(name, scores[-1])
        show("mean", {name: fmean(each[name] for each in scores) for name in scores[0]})


if __name__ == "__main__":
    main()
