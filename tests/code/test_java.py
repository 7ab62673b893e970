import pytest

from muniment.shared.links import Predicate
from tests.support.calls import calls, edges, read, symbols

LIBRARY = {
    "lib/Shape.java": "package art; public interface Shape { int area(); default Shape self() { return this; } }",
    "lib/Circle.java": """
        package art;
        public class Circle implements Shape {
            public int area() { return 3; }
            public static Circle of(int radius) { return null; }
            public static Shape of(String text) { return null; }
            public enum Kind { BIG; public Circle sample() { return null; } }
        }
    """,
    "lib/Box.java": """
        package art;
        public class Box<T> {
            public Box(T item) {}
            public T get() { return null; }
            public void visit(Visitor<T> visitor) {}
            public interface Visitor<V> { void see(V value); }
            public record Pair(Circle left, Shape right) {}
        }
    """,
}


@pytest.mark.parametrize(
    "code",
    [
        "Circle.of(1).area();",
        "var box = new Box<>(new Circle()); box.get().area();",
        "boxed.visit(circle -> circle.area());",
        "Object visitor = (Box.Visitor<Circle>) circle -> circle.area();",
        "for (var circle : circles) circle.area();",
        "circles.stream().filter(c -> true).findFirst().get().area();",
        "if (shape instanceof Circle circle) circle.area();",
        "((art.Circle) shape).area();",
        "Circle[] all = null; all[0].area();",
        "Circle.Kind.values()[0].sample().area();",
        "new Box.Pair(null, null).left().area();",
        "new Circle() { void twice() { area(); } };",
    ],
)
def test_a_receiver_is_typed(code):
    method = f"void f(Shape shape, List<Circle> circles) {{ {code} }}"
    use = f"import art.*; import java.util.List; class Use {{ Box<Circle> boxed; {method} }}"
    found = [call.partition(" -> ")[2] for call in calls(LIBRARY | {"Use.java": use}) if call.endswith("area")]
    assert found == ["lib/Circle.java:Circle.area"]


def test_arguments_choose_the_overload():
    use = 'import static art.Circle.of; class Use { void f() { of("big").area(); } }'
    assert calls(LIBRARY | {"Use.java": use}) == [
        "Use.java:Use.f -> lib/Circle.java:Circle.of@2",
        "Use.java:Use.f -> lib/Shape.java:Shape.area",
    ]


def test_an_overload_that_fits_just_as_well_is_not_left_without_users():
    code = "class A { void f(B b) {} void f(C c) {} void g() { f(null); } }"
    assert calls({"A.java": code}) == ["A.java:A.g -> A.java:A.f"]
    assert edges({"A.java": code}, Predicate.REFERENCES) == ["A.java:A.g -> A.java:A.f@2"]


def test_a_field_and_a_method_may_share_a_name():
    code = "class A { B b; int b() { return b.b(); } class Inner { void f() { b(); } } } class B { int b() {} }"
    assert calls({"A.java": code}) == ["A.java:A.Inner.f -> A.java:A.b", "A.java:A.b -> A.java:B.b"]


def test_a_name_resolves_by_import_before_package():
    files = {
        "a/Ticket.java": "package hall; class Ticket { static void price() {} }",
        "b/Ticket.java": "package desk; class Ticket { static void price() {} }",
        "c/One.java": "package desk; import hall.Ticket; class One { void f() { Ticket.price(); } }",
        "c/Two.java": "package desk; class Two { void f() { Ticket.price(); } }",
        "c/Three.java": "package desk; import org.other.Ticket; class Three { void f() { Ticket.price(); } }",
    }
    assert calls(files) == [
        "c/One.java:One.f -> a/Ticket.java:Ticket.price",
        "c/Two.java:Two.f -> b/Ticket.java:Ticket.price",
    ]


def test_an_override_matches_its_overload():
    code = (
        "class A { void f(int x) {} void f(A a) {} void g(int x) {} } class B extends A { void f(A a) {} void g() {} }"
    )
    assert edges({"A.java": code}, Predicate.OVERRIDES) == ["A.java:B.f -> A.java:A.f@2"]


def test_a_method_uses_the_methods_of_its_anonymous_classes():
    code = "class A { void f() { start(new Runnable() { public void run() {} }); } void g() {} }"
    assert edges({"A.java": code}, Predicate.REFERENCES) == ["A.java:A.f -> A.java:A.f.run"]


def test_a_method_reference_is_a_reference():
    code = "class A { void f() { run(A::g); } void g() {} }"
    assert "A.java:A.f -> A.java:A.g" in edges({"A.java": code}, Predicate.REFERENCES)


def test_symbols_have_signatures_and_docs_and_know_tests():
    code = """
        class A {
            /**
             * Checks it.
             */
            @Test
            public void checks(int x) {}
        }
    """
    method = symbols("A.java", code)["fn:A.checks"]
    assert (method.start, method.signature, method.doc, method.is_test) == (
        5,
        "public void checks(int x)",
        "Checks it.",
        True,
    )


def test_an_inner_class_is_made_through_a_field_that_holds_the_outer_one():
    text = "class Outer { class Inner {} }\nclass Use { Outer outer; void go() { outer.new Inner(); } }"
    assert calls({"Use.java": text}) == ["Use.java:Use.go -> Use.java:Outer.Inner"]


def test_a_reduced_stream_keeps_its_type():
    text = "class A { void go(List<A> all) { all.stream().reduce((a, b) -> a).get().stop(); } void stop() {} }"
    assert calls({"A.java": text}) == ["A.java:A.go -> A.java:A.stop"]


def test_the_number_of_a_lambdas_parameters_picks_the_overload_that_types_them():
    text = """
        class A {
            void on(Supplier<A> make) {}
            void on(Consumer<A> use) {}
            void stop() {}
            void go() { on(a -> a.stop()); }
        }
    """
    assert "A.java:A.go -> A.java:A.stop" in calls({"A.java": text})


@pytest.mark.parametrize(
    ("hive", "code", "targets"),
    [
        ("@Data class Hive { Queen queen; }", "hive.getQueen().lay()", ["Hive.queen", "Queen.lay"]),
        ("@Value class Hive { List<Queen> all; }", "hive.getAll().forEach(q -> q.lay())", ["Hive.all", "Queen.lay"]),
        ("class Hive { @Getter boolean isFull; int size; }", "hive.isFull(); hive.getSize()", ["Hive.isFull"]),
        ("@Getter class Hive { @Getter(AccessLevel.NONE) Queen queen; }", "hive.getQueen().lay()", []),
        ("@Getter class Hive { int a; int getA() { return 1; } }", "hive.getA()", ["Hive.getA"]),
        ("@Data @Accessors(fluent = true) class Hive { Queen q; }", "hive.q(null).q().lay()", ["Hive.q", "Queen.lay"]),
        ("@With class Hive { int a; void f() {} }", "hive.withA(1).f()", ["Hive.a", "Hive.f"]),
        ('@Data(staticConstructor = "of") class Hive { void f() {} }', "val h = Hive.of(); h.f()", ["Hive.f"]),
        ("class Hive { @Delegate Queen queen; }", "hive.lay()", ["Queen.lay"]),
        (
            "@Builder(toBuilder = true) class Hive { @Singular List<Queen> boxes; void f() {} }",
            "Hive.HiveBuilder b = hive.toBuilder(); b.box(null).build().f()",
            ["Hive.boxes", "Hive.f"],
        ),
        (
            'class Hive { @Builder(builderMethodName = "make") Hive(int n) {} void f() {} }',
            "Hive.make().n(1).build().f()",
            ["Hive.f"],
        ),
        (
            "@SuperBuilder class Box { int a; } @SuperBuilder class Hive extends Box { int b; void f() {} }",
            "Hive.builder().a(1).b(2).build().f()",
            ["Box.a", "Hive.b", "Hive.f"],
        ),
    ],
)
def test_chains_run_through_what_lombok_writes(hive, code, targets):
    files = {
        "Hive.java": f"import lombok.*; import java.util.List; {hive}",
        "Queen.java": "class Queen { void lay() {} }",
        "Keeper.java": f"import lombok.val; class Keeper {{ void go(Hive hive) {{ {code}; }} }}",
    }
    assert [call.rpartition(":")[2] for call in calls(files)] == targets


def test_an_annotation_before_the_dots_of_a_parameter_is_no_error():
    text = "class A { void join(String @Nullable ... names) {} void run() { join(null, null); } }"
    assert not read("A.java", text)[1].problems
    assert calls({"A.java": text}) == ["A.java:A.run -> A.java:A.join"]
