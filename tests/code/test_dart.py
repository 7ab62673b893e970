import pytest

from muniment.shared.links import Predicate
from tests.support.calls import calls, edges, read, symbols

LIBRARY = {
    "art/pubspec.yaml": "name: art",
    "art/lib/art.dart": "export 'src/shapes.dart';",
    "art/lib/src/shapes.dart": """
        abstract class Shape { int area(); }

        mixin Named { void rename() {} }

        /// A round shape.
        @immutable
        class Circle extends Shape with Named {
          final Circle? twin;
          Circle({this.twin, void Function(Circle)? onDraw});
          factory Circle.unit() => throw 1;
          Circle get copy => this;
          @override
          int area() => 3;
        }

        extension Scaling on Circle {
          Circle scaled() { area(); return this; }
        }
    """,
}


def targets(body, imports="import 'package:art/art.dart';"):
    source = imports + "\nvoid run(Circle c, Object o, List<Circle> all, Future<Circle> soon) async {\n" + body + "\n}"
    return [line.rpartition(":")[2] for line in calls({**LIBRARY, "app.dart": source}) if line.startswith("app")]


@pytest.mark.parametrize(
    "body",
    [
        "c.twin?.copy!.area();",
        "(o as Circle).area();",
        "if (o is Circle) o.area();",
        "if (o is! Circle) return; o.area();",
        "final big = o is Circle && o.area() > 1;",
        "if (o case Circle(:final twin)) twin.area();",
        "switch (o) { case Circle round: round.area(); }",
        "for (final each in all) each.area();",
        "all.where((each) => true).map((each) => each.area());",
        "all[0].area();",
        "final n = Provider.of<Circle>(o).area();",
        "(await soon).area();",
        "soon.then((made) { made.area(); });",
        "c..twin = null..area();",
        "print('${c.area()}');",
        "try {} on Circle catch (thrown) { thrown.area(); }",
    ],
)
def test_a_receiver_gets_its_type(body):
    assert targets(body) == ["Circle.area"]


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("Circle.unit().area();", ["Circle.area", "Circle.unit"]),
        ("const Circle().rename();", ["Circle", "Named.rename"]),
        ("Circle(onDraw: (drawn) => drawn.area());", ["Circle", "Circle.area"]),
        ("c.scaled();", ["Scaling.scaled"]),
        ("int local() => 1; local();", ["run.local"]),
        ("print(() => Circle()..area());", ["Circle", "Circle.area"]),
        ("final n = switch (o) {\n Circle() => c.area(),\n _ => 0 };", ["Circle.area"]),
        ("all.add(c);", []),
    ],
)
def test_a_call_finds_its_target(body, expected):
    assert targets(body) == expected


def test_show_and_prefixes_limit_what_is_imported():
    assert targets("c.scaled();", "import 'package:art/art.dart' show Circle;") == []
    assert targets("c.scaled();", "import 'package:art/art.dart' show Circle, Scaling;") == ["Scaling.scaled"]
    assert targets("art.Circle.unit(); Circle();", "import 'package:art/art.dart' as art;") == ["Circle.unit"]


def test_a_hidden_name_comes_from_elsewhere():
    files = {"a.dart": "void log() {}\nvoid ring() {}", "b.dart": "void log() {}"}
    files["app.dart"] = "import 'a.dart' hide log, ring;\nimport 'b.dart';\nvoid run() { log(); ring(); }"
    assert calls(files) == ["app.dart:run -> b.dart:log"]


def test_an_extension_sees_the_members_of_its_type():
    assert calls(LIBRARY) == ["art/lib/src/shapes.dart:Scaling.scaled -> art/lib/src/shapes.dart:Circle.area"]


@pytest.mark.parametrize("owner", ["'shop.dart'", "my.shop"])
def test_a_part_shares_the_names_and_imports_of_its_library(owner):
    files = {
        "tools.dart": "void log() {}",
        "shop.dart": "library my.shop;\nimport 'tools.dart';\npart 'till.dart';\nvoid _open() => _ring();",
        "till.dart": f"part of {owner};\nvoid _ring() {{ _open(); log(); }}",
    }
    assert calls(files) == [
        "shop.dart:_open -> till.dart:_ring",
        "till.dart:_ring -> shop.dart:_open",
        "till.dart:_ring -> tools.dart:log",
    ]


def test_a_conditional_import_reaches_every_platform():
    files = {
        "stub.dart": "void connect() {}",
        "io.dart": "void connect() {}",
        "app.dart": "import 'stub.dart' if (dart.library.io) 'io.dart' as net;\nvoid run() => net.connect();",
    }
    assert calls(files) == ["app.dart:run -> io.dart:connect", "app.dart:run -> stub.dart:connect"]


def test_symbols_span_their_annotations_and_bodies():
    found = symbols("shapes.dart", LIBRARY["art/lib/src/shapes.dart"])
    area = found["fn:Circle.area"]
    assert (area.start, area.end, area.signature) == (12, 13, "int area()")
    assert found["class:Circle"].doc == "A round shape."
    assert {"trait:Named", "field:Circle.twin", "fn:Circle.unit", "property:Circle.copy"} <= set(found)


def test_inheritance_and_overrides():
    assert [line.rpartition(":")[2] for line in edges(LIBRARY, Predicate.INHERITS)] == ["Named", "Shape"]
    assert [line.rpartition(":")[2] for line in edges(LIBRARY, Predicate.OVERRIDES)] == ["Shape.area"]


def test_a_function_that_declares_tests_types_its_callbacks():
    source = "void blocTest<B>(String title, {void Function(B)? act}) {}\nclass Cart { void add() {} }\n"
    source += "void main() { blocTest<Cart>('adds', act: (cart) => cart.add()); }"
    assert "a_test.dart:main.adds -> a_test.dart:Cart.add" in calls({"a_test.dart": source})


def test_an_empty_object_pattern_is_no_error():
    source = "int f(Object o) => switch (o) {\n  Idle() => 0,\n  Busy() || Done() => 1,\n};"
    assert read("a.dart", source)[1].problems == []


def test_a_spec_is_a_test():
    source = "void main() { group('cart', () { setUp(() {}); test('adds', () {}); }); }"
    assert [symbol.name for symbol in symbols("a_test.dart", source).values() if symbol.is_test] == ["cart > adds"]


@pytest.mark.parametrize(
    "text",
    [
        "library;\nvar a = 1;",
        "var a = [\n  ?b,\n  c,\n];",
        "var a = Row(align: .center);",
        "void f(a) { switch (a) { case _Done(): g(); case p.Busy(): g(); } }",
    ],
)
def test_syntax_that_the_grammar_lacks_is_read(text):
    assert read("a.dart", text)[1].problems == []


def test_a_method_below_an_annotation_may_return_a_record():
    text = "class A {\n  @override\n  (int, int) pair() => (1, 2);\n  void go() { pair(); }\n}"
    assert calls({"a.dart": text}) == ["a.dart:A.go -> a.dart:A.pair"]
