"""What Go, Rust, C, C++ and Objective-C must all survive."""

import random
from textwrap import dedent

import pytest

from tests.code import test_cpp, test_go, test_objc, test_rust
from tests.support.calls import calls, link, read
from tests.support.relinking import Project

SHAPES = {
    "a.go": ("package a\n", "func NAME() {\nBODY\n}\n", "a()", ""),
    "a.rs": ("struct A; impl A {\n", "  fn NAME() {\nBODY\n  }\n", "Self::a();", "}\n"),
    "a.c": ("\n", "void NAME() {\nBODY\n}\n", "CAST(int *, a());", ""),
    "a.cc": ("struct A {\n", "  void NAME() {\nBODY\n  }\n", "a();", "};\n"),
    "a.m": ("@implementation A\n", "- (void)NAME {\nBODY\n}\n", "[self a];", "@end\n"),
}
PROJECTS = [
    test_go.program("gate.New().Open(); lock.Open()"),
    test_rust.program('Pot::new().fire(); println!("{}", wrapped.fire());'),
    test_cpp.program("raw->weave(); parts::spare().reset();"),
    test_objc.program("[[Kiln shared] fire:1 hold:2];"),
]


@pytest.mark.parametrize("path", SHAPES)
@pytest.mark.parametrize("unfinished", ["if (x) {", "work(1, ", "x.", 's = "abc', None])
def test_a_half_written_function_does_not_take_the_next_one_with_it(path, unfinished):
    start, shape, call, end = SHAPES[path]

    def function(name, body):
        return shape.replace("NAME", name).replace("BODY", f"    {body}")

    broken = function("b", unfinished) if unfinished else function("b", "x();").removesuffix("}\n") + "\n"
    text = start + function("a", "") + broken + function("c", call) + end
    assert [call.replace("A.", "") for call in calls({path: text})] == [f"{path}:c -> {path}:a"]
    assert read(path, text)[1].problems


@pytest.mark.parametrize("files", PROJECTS)
def test_a_file_that_is_cut_anywhere_is_still_linked(files):
    for path, text in files.items():
        text = dedent(text)
        for end in range(0, len(text), 11):
            assert path in link({path: text[:end]})


@pytest.mark.parametrize("files", PROJECTS)
def test_linking_only_what_a_removal_or_return_affects_equals_a_clean_build(files):
    project = Project()
    for path in random.Random(1).choices(list(files), k=20):
        project.save(path, None if path in project.texts else files[path])
        assert project.is_like_a_clean_build()
