import pytest

from muniment.shared.links import Predicate
from tests.support.calls import calls, edges, read, symbols

LIBRARY = {
    "Art.cs": """
        namespace Art;

        public interface IShape { int Area(); }

        /// <summary>A round shape.</summary>
        [Serializable]
        public class Circle(int radius) : IShape
        {
            public Circle Twin { get; set; }
            public int Area() => radius;
            public void Grow(int by) {}
            public void Grow(string to) {}
            public void Wait(CancellationToken token) {}
            public static Circle Unit() => null;
            public static Task<Circle> Load() => null;
        }

        public class Box { public void Open() {} }
        public class Box<T> : Box { public T Take() => default; }
        public class Gallery { public void Add(Painter painter) {} }
        public record Frame(Circle Inner);
        public delegate void Painter(Circle circle);

        public static class Shapes
        {
            public static T Scaled<T>(this T shape) where T : IShape => shape;
            public static void Grow(this Circle circle, int x, int y) {}
            public static void Check(this object value) {}
            public static void Wait(this Circle circle, Expression<Func<Circle, int>> until) {}
            public static void Describe(this LambdaExpression tree) {}
            public static void Paint(Painter painter) {}
        }
    """
}


def targets(body, files=LIBRARY):
    source = "using Art;\nclass App { async void Run(Circle c, object o, List<Circle> all) {\n" + body + "\n} }"
    return [
        line.partition(":")[2].partition(":")[2] for line in calls({**files, "App.cs": source}) if line[:3] == "App"
    ]


@pytest.mark.parametrize(
    "body",
    [
        "c?.Twin!.Area();",
        "(o as Circle).Area();",
        "if (o is Circle found) found.Area();",
        "if (o is Frame { Inner: var inner }) inner.Area();",
        "var n = o switch { Circle round => round.Area(), _ => 0 };",
        "foreach (var each in all) each.Area();",
        "all.Where(each => each != null).Select(each => each.Area());",
        "all[0].Area();",
        "var q = from each in all select each.Area();",
        'Dictionary<string, Circle> map = null; if (map.TryGetValue("a", out var held)) held.Area();',
        "Dictionary<string, Circle> map = null; foreach (var pair in map) pair.Value.Area();",
        "var (first, second) = (1, c); second.Area();",
        "var made = new { Shape = c }; made.Shape.Area();",
        "Task<Circle> task = null; (await task.ConfigureAwait(false)).Area();",
    ],
)
def test_a_receiver_gets_its_type(body):
    assert targets(body) == ["Circle.Area"]


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("c.Grow(1);", ["Circle.Grow"]),
        ('c.Grow("big");', ["Circle.Grow@2"]),
        ("c.Grow(1, 2);", ["Shapes.Grow"]),
        ("c.Scaled().Area();", ["Circle.Area", "Shapes.Scaled"]),
        ("Shapes.Scaled(c);", ["Shapes.Scaled"]),
        ("Shapes.Paint(each => each.Area());", ["Circle.Area", "Shapes.Paint"]),
        ("Circle made = new(1);", ["Circle"]),
        (
            "var box = new Box<Circle>(); box.Open(); box.Take().Area();",
            ["Box.Open", "Box.Take", "Box@2", "Circle.Area"],
        ),
        ("new Gallery { each => each.Area() };", ["Circle.Area", "Gallery", "Gallery.Add"]),
        ("c.Wait(each => each.Area());", ["Circle.Area", "Shapes.Wait"]),
        ("Expression<Func<Circle, int>> tree = null; tree.Describe();", ["Shapes.Describe"]),
        ("c.Check();", ["Shapes.Check"]),
        ("all.Count().Check();", ["Shapes.Check"]),
        ("Later(); void Later() {}", ["App.Run.Later"]),
        ("all.Add(c); Math.Max(1, 2);", []),
    ],
)
def test_a_call_finds_its_target(body, expected):
    assert targets(body) == expected


def test_symbols_have_kinds_signatures_and_docs():
    found = symbols("Art.cs", LIBRARY["Art.cs"])
    circle = found["class:Circle"]
    assert (circle.signature, circle.start) == ("public class Circle(int radius) : IShape", 6)
    assert "A round shape." in circle.doc
    assert {"interface:IShape", "property:Circle.Twin", "property:Frame.Inner", "type:Painter"} <= set(found)


def test_inheritance_and_overrides():
    assert edges(LIBRARY, Predicate.INHERITS) == ["Art.cs:Box@2 -> Art.cs:Box", "Art.cs:Circle -> Art.cs:IShape"]
    assert edges(LIBRARY, Predicate.OVERRIDES) == ["Art.cs:Circle.Area -> Art.cs:IShape.Area"]


def test_the_parts_of_a_type_see_each_other():
    files = {
        "A.cs": "namespace N { partial class Rota { void Plan() { Rest(); } } }",
        "B.cs": "namespace N; partial class Rota { void Rest() {} }",
        "C.cs": "namespace Other; partial class Rota { void Rest() {} }",
    }
    assert calls(files) == ["A.cs:Rota.Plan -> B.cs:Rota.Rest"]


@pytest.mark.parametrize(
    "usings",
    [
        {"app/Deep/Usings.cs": "global using Art;"},
        {"app/App.csproj": '<Project><ItemGroup><Using Include="Art" /></ItemGroup></Project>'},
    ],
)
def test_global_usings_hold_for_one_project(usings):
    use = "class Use { void Run() => Circle.Unit().Scaled(); }"
    projects = {"app/App.csproj": "<Project/>", "other/Other.csproj": "<Project/>"}
    assert calls({**LIBRARY, **projects, **usings, "app/Use.cs": use, "other/Use.cs": use}) == [
        "app/Use.cs:Use.Run -> Art.cs:Circle.Unit",
        "app/Use.cs:Use.Run -> Art.cs:Shapes.Scaled",
    ]


def test_static_and_aliased_usings():
    source = "using static Art.Circle; using Round = Art.Circle; class A { void F() { Unit(); Round.Load(); } }"
    assert calls({**LIBRARY, "A.cs": source}) == ["A.cs:A.F -> Art.cs:Circle.Load", "A.cs:A.F -> Art.cs:Circle.Unit"]


def test_a_property_may_be_named_like_its_type():
    source = "namespace Art.Sub; class A { Circle Circle { get; } void F(Circle other) => other.Area(); }"
    assert calls({**LIBRARY, "A.cs": source}) == ["A.cs:A.F -> Art.cs:Circle.Area"]


def test_every_whole_branch_is_read_and_a_fragment_is_not():
    source = """
        interface I {
        #if NEW
            void Fast() {}
        #else
            void Slow() {}
        #endif
            int Size()
        #if NEW
                => 1;
        #else
                ;
        #endif
        }
    """
    assert list(symbols("I.cs", source)) == ["interface:I", "fn:I.Fast", "fn:I.Slow", "fn:I.Size"]
    assert read("I.cs", source)[1].problems == []


def test_tests_are_known_by_their_attributes():
    found = symbols("A.cs", "class A { [Fact] void One() {} [TestCase(1)] void Two(int n) {} void Help() {} }")
    assert [symbol.name for symbol in found.values() if symbol.is_test] == ["One", "Two"]


def test_each_of_two_programs_calls_its_own_extension():
    extension = "static class Setup { public static void Wire(this IHost host) {} }"
    program = "class Program { void Run(IHost host) { host.Wire(); } }"
    files = {"Api/Setup.cs": extension, "Web/Setup.cs": extension, "Web/Program.cs": program}
    assert calls(files) == ["Web/Program.cs:Program.Run -> Web/Setup.cs:Setup.Wire"]


def test_an_extension_of_every_object_comes_before_one_that_only_might_fit():
    text = """
        static class Names {
            public static void Show(this Type type) {}
            public static void Show(this object value) {}
        }
        class Order : IRequest { void Log() { this.Show(); } }
    """
    assert calls({"a.cs": text}) == ["a.cs:Order.Log -> a.cs:Names.Show@2"]


def test_a_web_project_sees_the_namespaces_that_its_sdk_implies():
    files = {
        "Shared/Keys.cs": """
            namespace Microsoft.Extensions.Configuration;
            static class Keys { public static void Need(this IConfiguration settings) {} }
        """,
        "Web/Web.csproj": '<Project Sdk="Microsoft.NET.Sdk.Web"/>',
        "Web/Start.cs": "class Start { void Run(IConfiguration settings) { settings.Need(); } }",
        "Tool/Tool.csproj": '<Project Sdk="Microsoft.NET.Sdk"/>',
        "Tool/Main.cs": "class Tool { void Run(IConfiguration settings) { settings.Need(); } }",
    }
    assert calls(files) == ["Web/Start.cs:Start.Run -> Shared/Keys.cs:Keys.Need"]
