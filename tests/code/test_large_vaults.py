"""A vault that is too large to hold is linked from listings. `link` checks that in every other test too."""

import random
from zlib import crc32

import pytest

from muniment.ingest.code.linker import CodeLinker
from muniment.ingest.current_linker import CurrentLinker
from muniment.shared.links import Place
from muniment.shared.settings import Settings
from tests.support.calls import calls, read, stored
from tests.support.relinking import Project
from tests.support.vaults import write_files

HEADERS = ["a.h", "b.h", "c.h", "d.h", "sub/d.h"]


def test_only_the_files_that_a_lookup_leads_to_are_loaded():
    files = {f"m{number}.py": f"def f{number}(): ..." for number in range(20)} | {"use.py": "from m3 import f3\nf3()"}
    readings, loaded = {Place("main", path): read(path, text) for path, text in files.items()}, set()
    linker = CodeLinker(stored=stored({place: each[0] for place, each in readings.items()}, loaded))
    edges = linker.link(Place("main", "use.py"), readings[Place("main", "use.py")][1]).edges
    assert {edge.target_key for edge in edges} == {"fn:f3"}
    assert {place.path for place in loaded} == {"use.py", "m3.py"}


def test_a_name_with_the_checksum_of_another_is_not_taken_for_it():
    assert crc32(b"c main|plumless") == crc32(b"c main|buckeroo")
    files = {"a.c": "void plumless(void) {}", "b.c": "void run(void) { buckeroo(); }\nvoid go(void) { plumless(); }"}
    assert calls(files) == ["b.c:go -> a.c:plumless"]


def header(path, chance):
    includes = "".join(f'#include "{name}"\n' for name in ("a.h", "b.h", "c.h", "d.h") if chance.random() < 0.3)
    return includes + ("#define LIGHT() 1\n" if chance.random() < 0.5 else "") + "#define OTHER 1\n"


@pytest.mark.parametrize("seed", range(6))
def test_a_change_far_down_the_includes_reaches_the_files_above(seed):
    chance = random.Random(seed)
    project = Project(
        {f"use_{name}.c": f'#include "{name}.h"\nint {name}(void) {{ return LIGHT(); }}' for name in "ab"}
    )
    for step in range(60):
        if seed % 2 and step % 7 == 0:
            project.restart_as_large()
        path = chance.choice(HEADERS)
        project.save(path, header(path, chance) if chance.random() < 0.85 else None)
        assert project.is_like_a_clean_build()


def test_a_new_include_relinks_no_file_that_does_not_reach_the_header():
    use = '#include "{}"\nint f(void) {{ return LIGHT(); }}'
    files = {"light.h": "#define LIGHT() 1", "a.h": '#include "b.h"', "b.h": "", "c.h": '#include "d.h"', "d.h": ""}
    project = Project(files | {"a.c": use.format("a.h"), "c.c": use.format("c.h")})
    assert {path for path in project.save("b.h", '#include "light.h"') if path.endswith(".c")} == {"a.c"}


def test_a_vault_past_the_linkers_memory_gets_the_same_graph_and_follows_saves(own_home, tmp_path):
    files = {f"m{n}.py": f"from m{n + 1} import f{n + 1}\ndef f{n}(): f{n + 1}()\n" for n in range(320)}
    write_files(tmp_path / "large", files | {"a.md": "`m7.f7` and [[b]]", "b.md": "# B"})
    (tmp_path / "large/link.md").symlink_to("b.md")  # The linker starts anew when it learns of one.
    own_home.environment["MUNIMENT_MAX_LINK_BYTES"] = "100000"
    with own_home.connect():
        own_home.run("index", tmp_path / "large", "--skip-vectors")
        write_files(tmp_path / "large", {"m320.py": "def f320(): ...\n", "m7.py": "def other(): ...\n"})
        own_home.run("index", tmp_path / "large", "--skip-vectors")
        exported = own_home.run("export", "calls", cwd=tmp_path / "large").stdout
    assert len(exported.splitlines()) == 318 and '"f320"' in exported and '"f7"' not in exported

    del own_home.environment["MUNIMENT_MAX_LINK_BYTES"]
    own_home.run("verify", cwd=tmp_path / "large")  # It links everything again, and now holds the vault whole.


def test_a_static_hides_its_namesakes_and_is_not_relinked_for_them():
    own = "#define LEVEL 1\nint f(void) { return LEVEL; }"
    project = Project({"a.c": own, "b.c": "enum { LEVEL };"})
    assert [edge.target_key for edge in project.links["a.c"].edges] == ["macro:LEVEL"]
    assert project.save("c.c", own) == ["c.c"]


SMALL_LINKER = Settings(max_link_bytes=6000)


def lamps(name):
    """Too many for `SMALL_LINKER`. The name keeps them from sharing their cache with another test's."""
    files = {f"m{number}.py": f"def {name}{number}(): ...\n" for number in range(40)}
    return files | {"use.py": f"from m3 import {name}3\n{name}3()\n"}


def targets_of_use(current, store):
    [use] = (file for file in current.catalog.all() if file.place.path == "use.py")
    edges = current.linker.link(use.place, store.contents.outline(use.version.outline)).edges
    return {edge.target_key for edge in edges}


@pytest.mark.parametrize("name", ["collected_before", "collected_after"])
def test_a_linker_outlasts_the_collection_of_a_version_that_it_began_with(make_vault, name):
    vault = make_vault(lamps(name))
    with vault.store() as store:
        current = CurrentLinker(store, SMALL_LINKER)
        current.catch_up()
        old = [store.contents.reading_of(file.version) for file in current.catalog.all() if file.place.path == "m3.py"]
        vault.write({"m3.py": f"def {name}3(): print()\n"})
        vault.catch_up()
        if name == "collected_after":
            current.catch_up()
        assert store.schema.run("DELETE FROM readings WHERE id = ANY(%b)", [old])
        current.catch_up()
        assert targets_of_use(current, store) == {f"fn:{name}3"}


def test_a_large_vault_that_is_read_again_is_not_held_whole(make_vault):
    """After a restore or an upgrade, a worker starts before the files are read, and their versions stay the same."""
    vault = make_vault(lamps("restored"))
    with vault.store() as store:
        store.schema.run("DELETE FROM readings WHERE id IN (SELECT reading FROM files); DELETE FROM sightings")
        current = CurrentLinker(store, SMALL_LINKER)
        current.catch_up()
        assert len(current.uncached) == 41
        vault.catch_up()
        current.catch_up()
        assert targets_of_use(current, store) == {"fn:restored3"}
        assert store.schema.value("SELECT count(*) FROM listings") == 41
