"""Generated code may give one name more definitions than are worth weighing at each use."""

import sys

import pytest

from muniment.ingest.code.linking.values import MAX_NAMESAKES
from muniment.ingest.code.reading.symbols import MAX_QUESTIONS
from muniment.shared.links import Predicate
from tests.support.calls import calls, edges, link, symbols, uncertain_calls

CROWD = MAX_NAMESAKES + 2
OVERLOADS = {
    "A.java": ("class A {", "class T# {} void f(T# x) {} void g#(T# x) { f(x); }", "}"),
    "a.kt": ("", "class T#\nfun f(x: T#) = x\nfun g#(x: T#) { f(x) }", ""),
    "a.cc": ("", "struct T# {}; void f(T# x) {} void g#(T# x) { f(x); }", ""),
    "a.rs": ("struct E;", "struct T#; impl F<T#> for E { fn f(x: T#) {} } fn g#(x: T#) { E::f(x); }", ""),
}
EXTENSIONS = {"a.kt": ("", "class T#\nfun T#.f() = this\nfun g#(x: T#) { x.f() }", "")}
INTERFACES = {
    "a.go": ("package a", "type T# int\ntype I# interface { F(); G#() }\nfunc (T#) F() {}\nfunc (T#) G#() {}", "")
}


def generated(shapes, count):
    return {
        path: "\n".join([start, *(part.replace("#", str(number)) for number in range(count)), end, ""])
        for path, (start, part, end) in shapes.items()
    }


def steps_to_link(files):
    events = []
    sys.setprofile(lambda *_: events.append(None))
    try:
        link(files)
    finally:
        sys.setprofile(None)
    return len(events)


@pytest.mark.parametrize("path", OVERLOADS)
def test_a_call_of_one_among_too_many_overloads_is_uncertain_and_counted(path):
    files = generated({path: OVERLOADS[path]}, CROWD)
    assert calls(files) == []
    assert len(uncertain_calls(files)) == 3 * CROWD
    assert link(files)[path].unresolved == {"f": CROWD}


def test_a_crowd_of_extensions_is_still_told_apart_by_the_receiver():
    found = calls(generated(EXTENSIONS, CROWD))
    assert len(found) == CROWD
    assert f"a.kt:g{CROWD - 1} -> a.kt:f@{CROWD}" in found


def test_a_type_implements_the_right_one_in_a_crowd_of_interfaces():
    found = edges(generated(INTERFACES, CROWD), Predicate.OVERRIDES)
    assert len(found) == 2 * CROWD
    assert "a.go:T7.F -> a.go:I7.F" in found


@pytest.mark.parametrize("function", ["void run() {}", "static void run() {}"])
def test_each_of_many_programs_calls_its_own_function(function):
    files = {f"p{number}.c": function + "\nint main() { run(); }" for number in range(CROWD)}
    assert calls(files) == sorted(f"{path}:main -> {path}:run" for path in files)


@pytest.mark.parametrize(
    "shapes", [{"A.java": OVERLOADS["A.java"]}, {"a.rs": OVERLOADS["a.rs"]}, EXTENSIONS, INTERFACES]
)
def test_twice_the_crowd_takes_twice_the_steps(shapes):
    link(generated(shapes, 1))  # The prelude is read only once.
    assert steps_to_link(generated(shapes, 2 * CROWD)) < 2.2 * steps_to_link(generated(shapes, CROWD))


def test_a_module_that_every_file_reopens_costs_each_of_them_the_same():
    def project(count):
        files = {f"c{n}.rb": f"module Hive\nclass C{n}\ndef go; Hive::Comb.fill; end\nend\nend" for n in range(count)}
        return files | {"comb.rb": "module Hive\nmodule Comb\ndef self.fill; end\nend\nend"}

    assert len(calls(project(CROWD))) == CROWD
    assert steps_to_link(project(2 * CROWD)) < 2.2 * steps_to_link(project(CROWD))


SPREAD = {
    "extensions": ("m#.kt", "package p\nclass C#\nfun C#.show() = 1\nfun f#(c: C#) = c.show()"),
    "imported extensions": ("m#.kt", "package p\nimport p.show\nfun String.show() = 1\nfun f#(c: String) = c.show()"),
    "conformances": ("m#.swift", "protocol P# {}\nextension Hive: P# { func f#() { g() } }"),
    "package objects": ("m#.scala", "package object p extends T# { def f#() = g() }\ntrait T#"),
}


def spread(path, text, count):
    return {path.replace("#", str(number)): text.replace("#", str(number)) for number in range(count)}


@pytest.mark.parametrize("shape", SPREAD)
def test_a_crowd_that_is_spread_over_files_costs_each_of_them_the_same(shape):
    def lookups(count):
        return max(len(links.lookups) for links in link(spread(*SPREAD[shape], count)).values())

    assert lookups(2 * CROWD) < 1.2 * lookups(CROWD)


def test_each_file_finds_its_own_in_a_crowd_of_extensions():
    found = calls(spread(*SPREAD["extensions"], CROWD))
    assert found == sorted(f"m{number}.kt:f{number} -> m{number}.kt:show" for number in range(CROWD))


def test_a_type_that_many_files_extend_keeps_its_one_conformance():
    files = spread("m#.swift", "extension Hive { func f#() {} }", 2 * CROWD) | {
        "a.swift": "struct Hive { func go() { hum() } }",
        "z.swift": "protocol Loud {}\nextension Loud { func hum() {} }\nextension Hive: Loud {}",
    }
    assert calls(files) == ["a.swift:Hive.go -> z.swift:Loud.hum"]


def test_comments_below_a_great_many_others_still_document_and_stay_out_of_digests():
    function = "# Counts bees.\ndef count():\n    return '#'  # REMARK\n"
    below_many = symbols("a.py", "# a\n" * (MAX_QUESTIONS + 1) + "\n" + function)["fn:count"]
    assert below_many.doc == "Counts bees."
    assert below_many.digest == symbols("a.py", function.replace("REMARK", "other"))["fn:count"].digest


def test_a_ring_of_wildcard_imports_is_linked_in_linear_time():
    def ring(size):
        return {
            f"m{n}.py": f"from m{(n + 1) % size} import *\ndef f{n}(): print(f{(n + 3) % size}())" for n in range(size)
        }

    assert "m0.py:f0 -> m3.py:f3" in calls(ring(50))
    assert steps_to_link(ring(100)) < 2.2 * steps_to_link(ring(50))


def test_modules_around_a_hub_of_wildcard_imports_are_linked_in_linear_time(monkeypatch):
    monkeypatch.setattr("muniment.ingest.code.linking.names.MAX_WILDCARD_SOURCES", 10)

    def hub(size):
        spokes = {f"m{n}.py": f"from hub import *\ndef f{n}(): g{n}(f0())" for n in range(size)}
        return spokes | {"hub.py": "\n".join(f"from m{n} import *" for n in range(size))}

    assert "m9.py:f9 -> m0.py:f0" in calls(hub(50))
    assert steps_to_link(hub(100)) < 2.2 * steps_to_link(hub(50))
