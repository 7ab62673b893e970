"""What holds for the linker in any language: it is incremental, independent of order, and ends quickly on any input."""

import random

import pytest

from muniment.ingest.code.catalog import code_reader_for, is_test_path
from muniment.ingest.code.linker import CodeLinker
from muniment.ingest.code.reading.nesting import branch_depths
from muniment.shared.links import Place
from tests.support.calls import calls, link, read, stored

TYPES, METHODS = ["A", "B", "C", "D"], ["f", "g", "h"]
MODULES = ["one", "two", "pkg", "pkg.three", "pkg.four"]
PATHS = ["one.py", "one.pyi", "two.py", "pkg/__init__.py", "pkg/three.py", "pkg/four.py", "src/two.py", "tests/t.py"]
PATHS += ["P.java", "Q.java", "x/R.java", "S.kt", "T.kt"]
SCRIPT_PATHS = ["one.ts", "one.js", "two.js", "pkg/index.ts", "pkg/three.ts", "U.rb", "V.rb", "W.rb"]


def random_chain(pick, starts):
    return pick(starts) + "".join(f".{pick(METHODS)}()" for _ in range(pick([0, 1, 1, 2])))


def random_python(pick):
    def value():
        return random_chain(pick, ["self", "self.x", "other", "super()", "v", f"{pick(TYPES)}()", f"{pick(METHODS)}()"])

    def statement():
        name, module = pick(TYPES + METHODS + ["v", "three"]), pick(MODULES)
        method = f"def {pick(METHODS)}(self, other):\n  self.x = {value()}\n  return {value()}"
        return pick(
            [
                f"from {module} import {pick([name, '*'])}",
                f"import {module}\nv = {module}.{name}()",
                f"class {pick(TYPES)}({pick([*TYPES, ''])}):\n {method}",
                f"def {pick(METHODS)}(other):\n return {value()}",
            ]
        )

    return "\n".join(statement() for _ in range(pick([2, 4, 8])))


def random_java(pick):
    def value():
        return random_chain(pick, ["this", "x", "super", f"new {pick(TYPES)}()", f"{pick(METHODS)}(x)"])

    def method():
        return f"{pick(TYPES)} {pick(METHODS)}({pick(['', f'{pick(TYPES)} y'])}) {{ return {value()}; }}"

    header = f"package {pick('pq')}; import {pick('pq')}.{pick([*TYPES, '*'])};"
    return f"{header} class {pick(TYPES)} extends {pick(TYPES)} {{ {pick(TYPES)} x; {method()} {method()} }}"


def random_kotlin(pick):
    def function(receiver):
        value = random_chain(pick, ["this", f"{pick(TYPES)}()", f"{pick(METHODS)}()"])
        return f"fun {receiver}{pick(METHODS)}() = {value}\n"

    header = f"package {pick('pq')}\nimport {pick('pq')}.{pick([*METHODS, '*'])}\n"
    return f"{header}class {pick(TYPES)} : {pick(TYPES)}() {{\n{function('')}}}\n{function(pick(TYPES) + '.')}"


def random_script(pick):
    def value():
        return random_chain(pick, ["this", "this.x", "v", f"new {pick(TYPES)}()", f"{pick(METHODS)}()"])

    def statement():
        name, module = pick(TYPES + METHODS), f"'{pick(['./one', './two', './pkg', './three', '../one'])}'"
        method = f"{pick(METHODS)}() {{ this.x = {value()}; return {value()} }}"
        return pick(
            [
                f"import {{ {name} }} from {module}",
                f"export * from {module}",
                f"const v = require({module})",
                f"module.exports = {pick([name, 'v', f'{{ {name}, {method} }}'])}",
                f"export class {pick(TYPES)} extends {pick(TYPES)} {{ {method} }}",
                f"{pick(['export', ''])} function {pick(METHODS)}() {{ return {value()} }}",
            ]
        )

    return "\n".join(statement() for _ in range(pick([2, 4, 8])))


def random_ruby(pick):
    def method():
        value = random_chain(pick, ["self", "@x", "super", f"{pick(TYPES)}.new", pick(TYPES), pick(METHODS)])
        return f"def {pick(['', 'self.'])}{pick(METHODS)}; @x = {value}; end"

    header = f"class {pick(['', 'A::'])}{pick(TYPES)} < {pick(TYPES)}"
    return f"{header}\n{pick(['include', 'extend'])} {pick(TYPES)}\n{method()}\n{method()}\nend"


def random_file(path, pick):
    writers = {"python": random_python, "java": random_java, "kotlin": random_kotlin}
    writers |= {"typescript": random_script, "javascript": random_script, "ruby": random_ruby}
    return read(path, writers[code_reader_for(path)](pick))


def shuffled(items, chance):
    return chance.sample(sorted(items), len(items))


@pytest.mark.parametrize("paths", [PATHS, SCRIPT_PATHS])
@pytest.mark.parametrize("seed", range(8))
@pytest.mark.parametrize("is_large", [False, True])
def test_linking_only_what_an_edit_affects_equals_a_clean_build(seed, paths, is_large):
    chance = random.Random(seed)
    files, links, linker = {}, {}, CodeLinker()
    for step in range(40):
        if is_large and step % 7 == 0:
            linker = CodeLinker(stored=stored({place: each[0] for place, each in files.items()}))
        place = Place("main", chance.choice(paths))
        old, _ = files.pop(place, (None, None))
        links.pop(place, None)
        if chance.random() < 0.85:
            files[place] = random_file(place.path, chance.choice)
        new, _ = files.get(place, (None, None))
        linker.put(place, new)
        changed = CodeLinker().changed_lookups(place, old, new)
        for stale in shuffled([each for each in files if each not in links or links[each].lookups & changed], chance):
            links[stale] = linker.link(stale, files[stale][1])

        clean = CodeLinker()
        for each in shuffled(files, chance):
            clean.put(each, files[each][0])
        for each in shuffled(files, chance):
            expected = clean.link(each, files[each][1])
            assert (links[each].edges, links[each].unresolved) == (expected.edges, expected.unresolved)


def test_an_edit_affects_only_the_files_that_used_what_changed():
    model = "class Model:\n  def save(self): return 1\n"
    lookups = link({"model.py": model, "use.py": "from model import Model\nModel().save()"})["use.py"].lookups

    def is_affected(edited):
        old, new = read("model.py", model)[0], read("model.py", edited)[0]
        return bool(lookups & CodeLinker().changed_lookups(Place("main", "model.py"), old, new))

    assert not is_affected(f"\n\n{model}  def load(self): ...")
    assert is_affected(model.replace("save", "store"))


@pytest.mark.parametrize(
    "code",
    [
        "class A(B): ...\nclass B(A): ...\nA().missing()",
        "from b import x\nx()",
        "def loop(): return loop().next()\nloop()",
        "def g(x0):\n" + "".join(f" x{n + 1} = x{n}.h(x{n}, x{n})\n" for n in range(300)),
        "".join(f"def g{n}(): return g{n + 1}() or g{n + 2}() or g0()\n" for n in range(400)) + "g0().x()",
        "".join(f"class C{n + 1}(C{n}): ...\n" for n in range(400)) + "C400().x()",
        "y" + ".h()" * 3000,
        "y = " + "[" * 3000 + "]" * 3000,
        "y = 1" + " + h()" * 3000,
    ],
    ids=["bases", "imports", "returns", "doubling", "tangle", "lineage", "chain", "nesting", "sum"],
)
def test_cycles_and_generated_code_end_and_spoil_nothing_else(code):
    files = {"a.py": f"{code}\ndef f(): ...\nf()", "b.py": "from a import x\nfrom a import *"}
    assert "a.py -> a.py:f" in calls(files)


@pytest.mark.parametrize("path", ["a.py", "A.java", "A.kt"])
def test_a_file_that_is_cut_anywhere_is_still_read(path):
    writer = {"a.py": random_python, "A.java": random_java, "A.kt": random_kotlin}[path]
    text = writer(random.Random(1).choice)
    for end in range(len(text)):
        for damaged in (text[:end], text[:end] + text[end + 3 :]):
            assert list(link({path: damaged})) == [path]


def test_no_edge_crosses_languages():
    assert calls({"a.py": "def run(): ...", "B.kt": "fun go() = run()"}) == []


def test_a_broken_manifest_is_reported():
    assert read("pyproject.toml", "tool = [")[1].problems == ["not a valid manifest"]


def test_paths_say_which_reader_they_need_and_whether_they_are_tests():
    assert [code_reader_for(path) for path in ("a/b.py", "x/pyproject.toml", "py", "a.txt")] == [
        "python",
        "pyproject.toml",
        None,
        None,
    ]
    assert all(map(is_test_path, ["tests/a.py", "a/test_b.py", "conftest.py", "src/test/java/A.java", "FooTest.kt"]))
    assert is_test_path("src/Shop.Tests.AspNetCore/Models.cs") and not is_test_path("src/Shop.TestHost/Host.cs")
    assert not any(map(is_test_path, ["latest/a.py", "contest.py", "django/test/client.py", "Test.java"]))


@pytest.mark.parametrize(
    ("text", "depths"),
    [
        ("def f():\n if (\n  a\n ):\n  b\n\n  if c:\n   d\n e\n try:\n  f\n except E:\n  g\n", "0011111200002"),
        ("f() {\n if (a)\n {\n  b\n } else {\n  c\n }\n d\n}\n", "001101000"),
    ],
)
def test_branches_are_counted_by_their_layout(text, depths):
    assert "".join(map(str, branch_depths(text.encode())[1:])).ljust(len(depths), "0")[: len(depths)] == depths
