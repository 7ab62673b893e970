from muniment.ingest.code.linker import CodeLinker
from muniment.shared.links import Place
from tests.support.calls import link, read


def test_a_language_that_was_unloaded_links_as_before():
    files = {"a.py": "from b import f\nf()", "b.py": "def f(): ...", "c.js": "function g() {}\ng()"}
    linker, outlines = CodeLinker(most_files=1), {}
    for path, text in (files | {"b.pyi": "def f(): ..."}).items():
        interface, outlines[path] = read(path, text)
        linker.put(Place("main", path), interface)
    linker.make_room([Place("main", "a.py")])
    _, loaded = linker.view(Place("main", "a.py"))
    linker.put(Place("main", "b.pyi"), None)

    linker.make_room([Place("main", "c.js")])

    assert linker.view(Place("main", "a.py"))[1] is not loaded
    assert {path: linker.link(Place("main", path), outlines[path]) for path in files} == link(files)
