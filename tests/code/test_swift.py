import pytest

from muniment.shared.links import Predicate
from tests.support.calls import calls, edges, read, symbols, uncertain_calls

LIBRARY = {
    "Art.swift": """
        protocol Shape { func area() -> Int }

        extension Shape {
            func scaled() -> Self { self }
        }

        /// A round shape.
        @objc
        final class Circle: Shape {
            var twin: Circle?
            init(radius: Int = 1) {}
            func area() -> Int { 3 }
            func move(to point: Int) {}
            func move(by offset: Int) {}
            func paint(times: Int, with brush: (Circle) -> Void) {}
            static func unit() -> Circle { fatalError() }
        }

        enum Event { case drawn(shape: Circle), cleared }

        func show(_ text: String) {}
        func show(_ circle: Circle) {}
        func showAll(_ circles: [Circle]) {}

        extension Array where Element == Circle {
            func append(scaled circle: Circle) {}
        }
    """
}


def targets(body):
    source = "func run(c: Circle, o: Any, all: [Circle], event: Event) {\n" + body + "\n}"
    return [line.rpartition(":")[2] for line in calls({**LIBRARY, "App.swift": source}) if line.startswith("App")]


@pytest.mark.parametrize(
    "body",
    [
        "c.twin?.twin!.area()",
        "guard let found = o as? Circle else { return }\nfound.area()",
        "if let twin = c.twin, true { twin.area() }",
        "for item in all { item.area() }",
        "for (_, item) in all.enumerated() { item.area() }",
        "all.filter { _ in true }.forEach { $0.area() }",
        "all.compactMap(\\.twin).first?.area()",
        "all[0].area()",
        "switch event {\ncase let .drawn(shape): shape.area()\ndefault: break\n}",
        "if case .drawn(let shape) = event { shape.area() }",
        "let sum = 1 + c.area()",
        "let area = c.area()",
    ],
)
def test_a_receiver_gets_its_type(body):
    assert targets(body) == ["Circle.area"]


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("c.move(to: 1)", ["Circle.move"]),
        ("c.move(by: 1)", ["Circle.move@2"]),
        ("c.scaled().area()", ["Circle.area", "Shape.scaled"]),
        ("let x = c.paint(times: 2) { $0.area() }", ["Circle.area", "Circle.paint"]),
        ("show(.unit())", ["Circle.unit", "show@2"]),
        ("showAll([.unit()])", ["Circle.unit", "showAll"]),
        ("let made: Circle = .init(radius: 2)", ["Circle"]),
        ("let next: Event = .drawn(shape: .unit())", ["Circle.unit", "Event.drawn"]),
        ("all.append(scaled: c)", ["Array.append"]),
        ("let next: Circle = true ? .unit() : c", ["Circle.unit"]),
        ("all.append(c)", []),
    ],
)
def test_labels_and_expected_types_choose_the_target(body, expected):
    assert targets(body) == expected


def test_symbols_have_kinds_signatures_and_docs():
    found = symbols("Art.swift", LIBRARY["Art.swift"])
    assert (found["class:Circle"].signature, found["class:Circle"].doc) == (
        "final class Circle: Shape",
        "A round shape.",
    )
    assert {"interface:Shape", "fn:Shape.scaled", "property:Circle.twin", "const:Event.cleared"} <= set(found)


def test_an_extension_adds_a_conformance():
    files = {**LIBRARY, "Dot.swift": "struct Dot {}\nextension Dot: Shape { func area() -> Int { 0 } }"}
    assert "Dot.swift:Dot -> Art.swift:Shape" in edges(files, Predicate.INHERITS)
    assert "Dot.swift:Dot.area -> Art.swift:Shape.area" in edges(files, Predicate.OVERRIDES)


def test_an_outside_type_gets_the_members_of_a_protocol_that_it_adopts():
    files = {**LIBRARY, "A.swift": "extension URL: Shape {}\nfunc run(url: URL) { url.scaled() }"}
    assert calls(files) == ["A.swift:run -> Art.swift:Shape.scaled"]


def test_an_extension_of_another_outside_type_is_a_likely_target():
    files = {"A.swift": "extension UIView { func fade() {} }\nfunc run(label: UILabel) { label.fade() }"}
    assert uncertain_calls(files) == ["A.swift:run -> A.swift:UIView.fade"]


def test_a_type_inside_an_extension_keeps_its_members():
    source = "struct A {}\nextension A { struct B { func f() {} } }\nfunc run(b: A.B) { b.f() }"
    assert calls({"A.swift": source}) == ["A.swift:run -> A.swift:A.B.f"]


def test_the_manifest_says_which_folder_is_which_module():
    files = {
        "Package.swift": """
            let package = Package(name: "P", targets: [
                .target(name: "Core", path: "Lib"),
                .target(name: "Other"),
                .executableTarget(name: "App", dependencies: [.target(name: "Core")]),
            ])
        """,
        "Lib/A/Log.swift": "public func log() { flush() }",
        "Lib/B/Flush.swift": "func flush() {}",
        "Sources/Other/Log.swift": "public func log() {}\npublic func exit() {}",
        "Sources/App/main.swift": "import Core\nlog()\nexit()",
    }
    assert calls(files) == [
        "Lib/A/Log.swift:log -> Lib/B/Flush.swift:flush",
        "Sources/App/main.swift -> Lib/A/Log.swift:log",
    ]


def test_without_a_manifest_all_folders_are_one_module():
    files = {"App/Sources/Views/A.swift": "func a() { b() }", "App/Sources/Models/B.swift": "func b() {}"}
    assert calls(files) == ["App/Sources/Views/A.swift:a -> App/Sources/Models/B.swift:b"]


def test_what_the_grammar_does_not_know_is_no_error():
    source = "class A {\n#if os(iOS)\nfunc f() -> R { return .success(()) }\n#else\nfunc g() {}\n#endif\n}"
    assert read("A.swift", source)[1].problems == []
    assert list(symbols("A.swift", source)) == ["class:A", "fn:A.f", "fn:A.g"]


@pytest.mark.parametrize(
    "source",
    [
        "func f() throws(Fault) -> Int { 1 }",
        "func f(at place: Place = #_place) {}",
        "struct A {\n@Flag()\nvar on: Bool\n}",
        "func f() async { for try await line in try a.lines { g() } }",
    ],
)
def test_newer_syntax_is_no_error(source):
    assert read("A.swift", source)[1].problems == []


def test_a_property_wrapper_is_called_with_its_arguments():
    source = "struct Framed { init(in shape: Circle) {} }\nstruct A { @Framed(in: .unit()) var size: Int }"
    assert calls({**LIBRARY, "A.swift": source}) == [
        "A.swift:A.size -> A.swift:Framed",
        "A.swift:A.size -> Art.swift:Circle.unit",
    ]


@pytest.mark.parametrize(
    "source",
    [
        "struct Frame { var inner: Circle }\nfunc run() { Frame(inner: .unit()) }",
        "struct Cell { init(_ c: Circle) {} }\nextension Cell { static func make() { Self(.unit()) } }",
        "struct Row { init(arrayLiteral items: Circle...) {} }\nfunc run() { let row: Row = [.unit()] }",
    ],
)
def test_an_initializer_that_is_not_named_says_what_is_expected(source):
    assert any(line.endswith("Circle.unit") for line in calls({**LIBRARY, "A.swift": source}))


def test_a_generic_type_is_not_a_comparison():
    source = "struct Box<T> { static func make() {} }\nfunc run() { Box<Int>.make() }"
    assert calls({"A.swift": source}) == ["A.swift:run -> A.swift:Box.make"]


def test_both_kinds_of_test_are_known():
    source = 'import XCTest\nclass A: XCTestCase {\nfunc testOne() {}\nfunc help() {}\n}\n@Test("x") func two() {}'
    assert [symbol.name for symbol in symbols("A.swift", source).values() if symbol.is_test] == ["testOne", "two"]


def test_a_call_that_fits_no_initializer_may_mean_a_frameworks_type_of_that_name():
    files = {
        "List.swift": "struct List { init(id: Int, title: String) {} }",
        "Screen.swift": 'func draw() { List { } }\nfunc make() { List(id: 1, title: "") }',
    }
    assert calls(files) == ["Screen.swift:make -> List.swift:List"]


def test_the_labels_of_a_long_list_of_arguments_still_fit():
    labels = [f"p{number}" for number in range(15)]
    text = f"func fill({', '.join(f'{each}: Int' for each in labels)}) {{}}\n"
    text += f"func run() {{ fill({', '.join(f'{each}: 1' for each in labels)}) }}"
    assert calls({"a.swift": text}) == ["a.swift:run -> a.swift:fill"]


def test_a_property_that_its_wrapper_fills_has_the_type_that_the_wrapper_names():
    text = """
        class Theme { func apply() {} }
        struct Screen {
          @Environment(Theme.self) private var theme
          func draw() { theme.apply() }
        }
    """
    assert calls({"a.swift": text}) == ["a.swift:Screen.draw -> a.swift:Theme.apply"]


@pytest.mark.parametrize(
    "text",
    [
        "func f() async {\n if let x = try? await g(a: 1) {\n h()\n } else {\n h()\n }\n}",
        "func f() async throws {\n for try await x in g() {\n h()\n }\n}",
        "typealias Client = Reads.Client\n  & Writes.Client\nvar a = 1",
    ],
)
def test_syntax_that_the_grammar_lacks_is_read(text):
    assert read("a.swift", text)[1].problems == []


def test_a_name_result_is_not_taken_for_what_the_function_returns():
    source = """
        struct Inner { func dim() {} }
        struct Lamp {
            let result: Inner
            func dim() -> Lamp { result.dim(); return self }
        }
    """
    assert calls({"a.swift": source}) == ["a.swift:Lamp.dim -> a.swift:Inner.dim"]
