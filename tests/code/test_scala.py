import pytest

from muniment.shared.links import Predicate
from tests.support.calls import calls, edges, read, symbols

LIBRARY = {
    "Art.scala": """
        package art

        trait Shape { def area: Int }

        /** A round shape. */
        class Circle(val radius: Int) extends Shape {
          def area = 3
          def +(other: Circle): Circle = this
          def paint(times: Int)(brush: Circle => Unit): Unit = ()
        }

        object Circle {
          def apply(name: String): Circle = ???
          def unit(): Circle = ???
          class Edge { def trace(): Unit = () }
        }

        case class Frame(name: String, inner: Circle)
        object Frame

        object Syntax {
          implicit class Scaling(circle: Circle) { def scaled(by: Int): Circle = circle }
        }

        extension (circle: Circle) def doubled: Circle = circle
    """
}


def targets(body):
    source = "import art._\ndef run(c: Circle, o: Any, all: List[Circle]) = {\n" + body + "\n}"
    return [line.rpartition(":")[2] for line in calls({**LIBRARY, "App.scala": source}) if line.startswith("App")]


@pytest.mark.parametrize(
    "body",
    [
        "c.area",
        "all.map(_.area)",
        "all.filter(x => true).foreach { each => println(1); each.area }",
        "all.zipWithIndex.map { case (each, _) => each.area }",
        "for (each <- all) yield each.area",
        "all.headOption match { case Some(each) => each.area }",
        "o match { case Frame(_, inner) => inner.area }",
        "o match { case round: Circle => round.area }",
        "o.asInstanceOf[Circle].area",
        "val (_, second) = (1, c); second.area",
        "all(0).area",
        "import c._; area",
    ],
)
def test_a_receiver_gets_its_type(body):
    assert targets(body) == ["Circle.area"]


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("new Circle(1)", ["Circle"]),
        ('Circle("big").area', ["Circle.apply", "Circle.area"]),
        ('Frame("a", c).inner.area', ["Circle.area", "Frame"]),
        ("Circle.unit()", ["Circle.unit"]),
        ("val edge: Circle.Edge = null; edge.trace()", ["Circle.Edge.trace"]),
        ("(c + c).area", ["Circle.+", "Circle.area"]),
        ("c.paint(2) { _.area }", ["Circle.area", "Circle.paint"]),
        ("import Syntax._; c.scaled(2)", ["Syntax.Scaling.scaled"]),
        ("c.doubled", ["doubled"]),
        ("later(); def later() = 1", ["run.later"]),
        ("all.size + 1", []),
    ],
)
def test_a_call_finds_its_target(body, expected):
    assert targets(body) == expected


def test_symbols_have_kinds_signatures_and_docs():
    found = symbols("Art.scala", LIBRARY["Art.scala"])
    circle = found["class:Circle"]
    assert (circle.signature, circle.doc) == ("class Circle(val radius: Int) extends Shape", "A round shape.")
    assert {"trait:Shape", "object:Circle", "field:Frame.inner", "fn:Circle.area"} <= set(found)


def test_inheritance_and_overrides():
    assert edges(LIBRARY, Predicate.INHERITS) == ["Art.scala:Circle -> Art.scala:Shape"]
    assert edges(LIBRARY, Predicate.OVERRIDES) == ["Art.scala:Circle.area -> Art.scala:Shape.area"]


def test_the_last_trait_wins():
    source = "trait A { def f() = 1 }\ntrait B { def f() = 2 }\nclass C extends A with B { def g() = f() }"
    assert calls({"A.scala": source}) == ["A.scala:C.g -> A.scala:B.f"]


def test_a_trailing_comma_is_no_error():
    assert read("A.scala", "val f = g(\n  x => if (x) 1 else 2,\n)")[1].problems == []


def test_packages_nest_and_imports_rename():
    files = {
        "package.scala": "package object shop { def open() = 1 }",
        "Till.scala": "package shop.till\nobject Till { def ring() = 1 }",
        "Use.scala": "package shop\npackage desk\nimport till.Till.{ring => sell}\nclass Use { open(); sell() }",
    }
    assert calls(files) == ["Use.scala:Use -> Till.scala:Till.ring", "Use.scala:Use -> package.scala:open"]


def test_scala_calls_java():
    files = {
        "Tool.java": "package a; class Tool { static void go() {} }",
        "B.scala": "import a.Tool\nclass B { Tool.go() }",
    }
    assert calls(files) == ["B.scala:B -> Tool.java:Tool.go"]


@pytest.mark.parametrize(
    ("spec", "name"),
    [
        ('test("adds") { f() }', "adds"),
        ('test("adds".ignore)(f())', "adds.ignore"),
        ('test("adds") - f()', "adds"),
        ('"A cart" should "add" in { f() }', "A cart should add"),
        ('"A cart" should { "add" in { f() } }', "A cart > add"),
    ],
)
def test_a_spec_is_a_test(spec, name):
    found = symbols("CartSpec.scala", "class CartSpec extends Suite {\n" + spec + "\n}")
    assert [symbol.name for symbol in found.values() if symbol.is_test] == [name]


def test_a_pattern_makes_a_member_for_each_name():
    text = (
        "class T { def go() = 1 }\nclass A { val (out: T, _, err) = (new T, 1, 2)\nvar x, y = 0\ndef f() = out.go() }"
    )
    assert {"A.out", "A.err", "A.x", "A.y"} <= {symbol.qualified_name for symbol in symbols("A.scala", text).values()}
    assert "A.scala:A.f -> A.scala:T.go" in calls({"A.scala": text})


def test_a_long_self_type_brings_in_the_members_of_all_its_parts():
    traits = "".join(f"trait T{number} {{ def f{number}(): Int = 1 }}\n" for number in range(8))
    for joint in " & ", " with ":
        text = f"trait Page {{ self: {joint.join(f'T{number}' for number in range(8))} =>\n def go() = f0() + f7() }}"
        found = calls({"a.scala": traits, "b.scala": text})
        assert found == ["b.scala:Page.go -> a.scala:T0.f0", "b.scala:Page.go -> a.scala:T7.f7"]


def test_a_method_that_cannot_take_the_arguments_leaves_the_call_to_an_outside_base():
    text = """
        trait Forms extends outside.Routes { def get(path: String, `type`: Int): Int = 1 }
        class Site extends Forms {
          def plain() = get("/")
          def typed() = get("/", `type` = 1)
        }
    """
    assert calls({"a.scala": text}) == ["a.scala:Site.typed -> a.scala:Forms.get"]
