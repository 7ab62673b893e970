import time

from muniment.engine.progress import seconds_left
from muniment.ingest import planner
from muniment.ingest.jobs import FileToRead
from muniment.shared.clock import time_left
from muniment.shared.links import Place
from muniment.shared.sources import Stat


def test_an_estimate_goes_by_the_pace_so_far_once_there_is_enough_to_go_by(monkeypatch):
    monkeypatch.setattr(time, "monotonic", lambda: 100)
    assert seconds_left(started=90, done=1, left=3) == 30
    assert [seconds_left(99.5, 1, 3), seconds_left(90, 1, 1000), seconds_left(90, 0, 0)] == [None] * 3
    assert list(map(time_left, (1, 33, 200))) == ["about 5 s left", "about 35 s left", "about 3 min left"]


def test_in_a_long_first_index_tests_and_very_large_files_wait(monkeypatch):
    sizes = {"small.py": 10, "registers.h": 900_000, "tests/test_a.py": 5000, "main.c": 4000}
    files = [FileToRead(Place("main", path), b"", Stat(size, 0, 0, 0), "", 1 << 21, "") for path, size in sizes.items()]

    def order():
        return [file.place.path for file in planner._reading_order(files)]

    assert order() == ["registers.h", "tests/test_a.py", "main.c", "small.py"]
    monkeypatch.setattr(planner, "_LONG_READ_BYTES", 1000)
    assert order() == ["main.c", "small.py", "tests/test_a.py", "registers.h"]
