import pytest

from tests.support.calls import calls, read


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("a.ts", "class A {\n  b() {\n    if (x) {\n    y()\n  }\n  c() { this.b() }\n}"),
        ("a.js", "class A {\n  b() {\n    send({ to\n    y()\n  }\n  c() { this.b() }\n}"),
        ("a.java", "class A {\n  void b() {\n    if (x) {\n    y();\n  }\n  void c() { b(); }\n}"),
        ("a.cs", "class A {\n  void b() {\n    if (x) {\n    y();\n  }\n  void c() { b(); }\n}"),
        ("a.dart", "class A {\n  void b() {\n    if (x) {\n    y();\n  }\n  void c() { b(); }\n}"),
        ("a.scala", "class A {\n  def b() = {\n    if (x) {\n    y()\n  }\n  def c() = b()\n}"),
        ("a.swift", "class A {\n  func b() {\n    if x {\n    y()\n  }\n  func c() { b() }\n}"),
        ("a.rb", "class A\n  def b\n    all.each do |x|\n    y\n  end\n  def c = b\nend"),
        ("a.lua", "local A = {}\nfunction A.b()\n  if x then\n  y()\nend\nfunction A.c() A.b() end"),
    ],
)
def test_a_block_that_is_left_open_does_not_swallow_the_code_below(path, text):
    assert calls({path: text}) == [f"{path}:A.c -> {path}:A.b"]
    assert read(path, text)[1].problems == ["syntax error near line 3"]
