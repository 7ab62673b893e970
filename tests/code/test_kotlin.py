import pytest

from muniment.shared.links import Predicate
from tests.support.calls import calls, edges, read, symbols, uncertain_calls

LIBRARY = {
    "Art.kt": """
        package art

        interface Shape {
            fun area(): Int
        }

        class Circle(radius: Int = 1) : Shape {
            override fun area() = 3

            companion object {
                fun unit() = Circle()
            }
        }

        data class Frame(val name: String, val inner: Circle) {
            val outer by lazy { Circle() }
            val other
                get() = Circle()
        }

        fun draw(scale: Int = 1, block: Circle.() -> Unit) {}
        fun <T : Shape> T.scaled(): T = this
        val Shape.bounds: Circle get() = Circle()
    """,
    "Maker.java": "package art; public class Maker { public static Circle make() {} public Circle getLast() {} }",
}


@pytest.mark.parametrize(
    "code",
    [
        "Circle.unit().area()",
        "Maker.make().area()",
        "Maker().last.area()",
        "frame?.inner!!.area()",
        "frame.outer.area()",
        "frame.other.area()",
        "val (_, inner) = frame\n inner.area()",
        "draw { area() }",
        "draw(block = { area() })",
        "Circle().apply { area() }",
        "with(Circle()) { this.area() }",
        "listOf(frame).map { it.inner }.forEach { circle -> circle.area() }",
        "for ((_, circle) in mapOf(1 to Circle())) circle.area()",
        "Circle().scaled().area()",
        "shape.bounds.area()",
        "if (shape is Circle) shape.area()",
        "if (shape !is Circle) return\n shape.area()",
        "when (shape) {\n is Circle -> shape.area()\n }",
        "(shape as? Circle)?.area()",
        "val action: (Circle) -> Int = { it.area() }",
    ],
)
def test_a_receiver_is_typed(code):
    use = f"import art.*\nfun use(frame: Frame, shape: Shape) {{\n{code}\n}}\n"
    assert [call for call in calls(LIBRARY | {"Use.kt": use}) if call.endswith("area")] == [
        "Use.kt:use -> Art.kt:Circle.area"
    ]


def test_an_extension_applies_only_where_it_is_imported():
    files = {
        "Text.kt": 'package text\nfun String.plaque() = "[$this]"\nfun reversed(word: String) = word\n',
        "Yes.kt": 'import text.plaque as framed\nimport text.reversed\nfun yes() = "a".framed().reversed()\n',
        "No.kt": 'fun no() = "a".plaque()\n',
    }
    assert calls(files) == ["Yes.kt:yes -> Text.kt:plaque"]
    assert "Yes.kt -> Text.kt:plaque" in edges(files, Predicate.IMPORTS)


def test_common_code_calls_what_it_expects_and_uses_every_actual():
    files = {
        "common/A.kt": "expect class Bytes {\n fun hex(): String\n}\nfun show(bytes: Bytes) = bytes.hex()\n",
        "jvm/A.kt": "actual class Bytes\nactual constructor(\n actual val n: Int,\n) {\n actual fun hex() = 1\n}\n",
    }
    assert calls(files) == ["common/A.kt:show -> common/A.kt:Bytes.hex"]
    assert "common/A.kt:show -> jvm/A.kt:Bytes.hex" in edges(files, Predicate.REFERENCES)


def test_a_property_is_not_hidden_by_a_function_of_its_name():
    code = "class Jar {\n fun fill() {}\n}\nval jar = Jar()\nclass Shelf {\n fun jar() = jar.fill()\n}\n"
    assert "A.kt:Shelf.jar -> A.kt:Jar.fill" in calls({"A.kt": code})


def test_an_extension_of_one_built_in_type_is_not_taken_for_another():
    code = 'fun Char.repeat(n: Int) = n\nfun CharSequence.shout() = 1\nfun use() = "a".repeat(2) + "a".shout()\n'
    assert calls({"A.kt": code}) == ["A.kt:use -> A.kt:shout"]


def test_a_private_function_stays_in_its_file():
    files = {"A.kt": "private fun f() {}\nfun a() = f()\n", "B.kt": "fun b() = f()\n"}
    assert calls(files) == ["A.kt:a -> A.kt:f"]


def test_java_calls_kotlin():
    files = {
        "Tools.kt": "package art\nobject Registry {\n fun next() = 1\n}\nfun top() {}\n",
        "Use.java": "package art; class Use { void f() { Registry.INSTANCE.next(); ToolsKt.top(); } }",
    }
    assert calls(files) == ["Use.java:Use.f -> Tools.kt:Registry.next", "Use.java:Use.f -> Tools.kt:top"]


def test_a_class_inherits_and_overrides():
    assert edges(LIBRARY, Predicate.INHERITS) == ["Art.kt:Circle -> Art.kt:Shape"]
    assert edges(LIBRARY, Predicate.OVERRIDES) == ["Art.kt:Circle.area -> Art.kt:Shape.area"]


def test_symbols_have_kinds_and_know_tests():
    found = symbols("A.kt", "const val MAX = 1\nobject O {\n /** Doc. */\n @Test fun `it works`() {}\n}\n")
    assert list(found) == ["const:MAX", "object:O", "fn:O.it works"]
    assert (found["fn:O.it works"].doc, found["fn:O.it works"].is_test) == ("Doc.", True)


@pytest.mark.parametrize(
    "line",
    [
        "fun count() { for (i in 0..<3) { } }",
        "val mask = 0b0010 + 0b1",
        'val query = $$"""find($id)"""',
        "val cells: List<Int>\n field = mutableListOf(1)",
        "context(log: Log)\n fun note() { }",
        "fun pick(a: Int) { when (a) {\n 1 -> if (a > 0) go()\n else -> return\n } }",
    ],
)
def test_syntax_that_the_grammar_lacks_is_read(line):
    assert read("a.kt", f"class Hive {{\n {line}\n fun go() {{ }}\n}}\n")[1].problems == []


def test_a_class_that_delegates_keeps_its_members_and_a_delegated_property_its_calls():
    text = """
        class Comb(val cells: List<Int>) : List<Int> by cells {
            val weight: Int by lazy {
                weigh()
            }
            fun weigh() = 1
        }
        fun lift(comb: Comb) = comb.weigh()
    """
    assert calls({"a.kt": text}) == ["a.kt:Comb.weight -> a.kt:Comb.weigh", "a.kt:lift -> a.kt:Comb.weigh"]


def test_an_extension_that_is_imported_by_name_is_meant_in_a_dependencys_lambda():
    files = {
        "a.kt": "package steps\nfun Scope.scroll() {}",
        "b.kt": "package runs\nimport steps.scroll\nfun run(rule: Rule) = rule.measure { scroll() }",
    }
    assert calls(files) == ["b.kt:run -> a.kt:scroll"]


def test_the_copy_of_an_unknown_value_is_not_guessed_to_be_a_method_of_the_vaults():
    text = "class Page { fun copy() = this }\nfun next(store: Store) = store.edit { it.copy() }"
    assert uncertain_calls({"a.kt": text}) == []


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("interface A { fun a(): Int }", ["A", "A.a"]),
        ("class A { fun a() = 2; companion object { fun b() = A() } }", ["A", "A.a", "A.b"]),
        ("class A {class B {fun b(){}}}", ["A", "A.B", "A.B.b"]),
        ("class A { fun a() {} fun b() {} }", ["A", "A.a", "A.b"]),
        ("object A { object B { val b = \"}${'}'}\" } }", ["A", "A.B", "A.B.b"]),
        ("enum class A { B { override fun a() = 1 }; open fun a() = 2 }", ["A", "A.B", "A.B.a", "A.a"]),
        ("class A {\n  fun a() {\n    b()\n    in1.close()\n    open(1) } }", ["A", "A.a"]),
    ],
)
def test_bodies_may_close_on_the_line_of_their_last_member(text, names):
    outline = read("A.kt", f"{text}\nfun last() = 1")[1]
    assert sorted(symbol.qualified_name for symbol in outline.symbols) == sorted([*names, "last"])
    assert outline.problems == []


@pytest.mark.parametrize(
    ("kotlin", "java", "targets"),
    [
        ('@file:JvmName("Charts")\npackage p\nfun plot() = 1', "Charts.plot()", ["plot"]),
        ("package p\nclass A(val b: B)\nclass B { fun f() = 1 }", "a.getB().f()", ["A.b", "B.f"]),
        ("package p\nclass A { var isOn = true }", "a.setOn(a.isOn())", ["A.isOn"]),
        ("package p\nclass A(private val b: Int)", "a.getB()", []),
        ("package p\nclass A { companion object { val b = 1 } }", "A.Companion.getB()", ["A.b"]),
        ('package p\nclass A { @JvmName("g") fun f() = 1 }', "a.g()", ["A.f"]),
        ('package p\nclass A { @get:JvmName("b") val b = 1\n@JvmName("old") fun b(n: Int) = 1 }', "a.b()", ["A.b"]),
        ('package p\nclass A {\n val b: Int\n  @JvmName("c") get() = 1 }', "a.c()", ["A.b"]),
        ("package p\nclass A\nfun A.twice(n: Int) = 2", "ToolsKt.twice(a, 1)", ["twice"]),
        ("package p\nval Int.b get() = 2\nval c = 1", "ToolsKt.getB(ToolsKt.getC())", ["b", "c"]),
    ],
)
def test_java_calls_kotlin_by_the_names_that_the_compiler_makes(kotlin, java, targets):
    files = {"Tools.kt": kotlin, "J.java": f"package p; class J {{ void go(A a) {{ {java}; }} }}"}
    assert [call.rpartition(":")[2] for call in calls(files) if call.startswith("J.java")] == targets


def test_kotlin_does_not_see_the_names_that_are_made_for_java():
    assert calls({"A.kt": "var title = 1\nfun f() = setTitle(getTitle())"}) == []


def test_an_extension_of_a_type_whose_call_gives_its_own_kind_is_linked():
    text = """
    class Spec {
        operator fun invoke(): Spec = this
        fun done() {}
    }
    fun <T> Spec.with(value: T): T = value
    fun run(spec: Spec) { spec.with(spec).done() }
    """
    assert "a.kt:run -> a.kt:Spec.done" in calls({"a.kt": text})
