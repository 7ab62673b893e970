import pytest

from muniment.shared.links import Predicate
from tests.support.calls import calls, edges, read, symbols

LOOM = {
    "loom.h": """
        namespace loom {
        class Part { public: virtual int weave(int rows = 1) = 0; };
        class LOOM_PUBLIC Shuttle : public Part {
         public:
          int weave(int rows = 1) override;
          static Shuttle* make();
          void reset();
          int operator[](int thread);
          struct Rep;
          Rep* const rep_ GUARDED_BY(mutex_);
        };
        struct Shuttle::Rep { Shuttle* owner; };
        template <class T> class Ptr { public: T* operator->() const; T& get(); };
        using Shuttles = std::vector<std::unique_ptr<Shuttle>>;
        namespace parts { Shuttle& spare(); }
        }
    """,
    "loom.cc": '#include "loom.h"\nnamespace loom {\nint Shuttle::weave(int rows) { return rows; }\n}',
}


def program(code):
    parameters = "Shuttle* raw, Shuttles all, Ptr<Shuttle> own, std::map<int, Shuttle> by_id, Part& part"
    return LOOM | {"main.cc": f'#include "loom.h"\nusing namespace loom;\nvoid run({parameters}) {{\n  {code}\n}}'}


@pytest.mark.parametrize(
    "code",
    [
        "raw->weave();",
        "raw[1].weave(2);",
        "raw->rep_->owner->weave();",
        "::loom::Shuttle::make()->weave();",
        "int parts = 1; parts::spare().weave();",
        "Shuttle local(raw); local.weave();",
        "auto made = std::make_unique<Shuttle>(); made->weave();",
        "(new Shuttle{})->weave();",
        "for (const auto& each : all) each->weave();",
        "(*all.begin())->weave();",
        "for (auto& [id, each] : by_id) each.weave();",
        "by_id.find(1)->second.weave();",
        "own->weave();",
        "own.get().weave();",
        "static_cast<Shuttle&>(part).weave();",
        "auto later = [held = raw] { return held->weave(); };",
        "EXPECT_EQ(1, raw->weave());",
    ],
)
def test_a_receiver_gets_its_type(code):
    assert [call for call in calls(program(code)) if "weave" in call] == ["main.cc:run -> loom.cc:Shuttle.weave"]


def test_a_smart_pointer_has_methods_of_its_own():
    assert calls(program("all[0].reset();")) == []
    assert calls(program("all[0]->reset();")) == ["main.cc:run -> loom.h:Shuttle.reset"]


def test_a_virtual_call_goes_to_the_base_that_others_override():
    files = program("part.weave();")
    assert calls(files) == ["main.cc:run -> loom.h:Part.weave"]
    assert "loom.cc:Shuttle.weave -> loom.h:Part.weave" in edges(files, Predicate.OVERRIDES)
    assert edges(files, Predicate.INHERITS) == ["loom.h:Shuttle -> loom.h:Part"]


def test_arguments_choose_an_overload():
    code = """
        struct Warp {}; struct Weft {};
        void add(Warp warp) {}
        void add(const Weft& weft) {}
        void run(Weft weft) { add(weft); }
    """
    assert calls({"a.cc": code}) == ["a.cc:run -> a.cc:add@2"]


def test_namespaces_keep_names_apart():
    files = {
        "a.h": "namespace a { void go(); }\nnamespace b { inline void go() {} }",
        "a.cc": '#include "a.h"\nnamespace { void hidden() {} }\nvoid a::go() { hidden(); }',
        "main.cc": '#include "a.h"\nnamespace b { void in() { go(); hidden(); } }\nvoid out() { a::go(); std::go(); }',
    }
    assert calls(files) == ["a.cc:a.go -> a.cc:hidden", "main.cc:in -> a.h:go@2", "main.cc:out -> a.cc:a.go"]


def test_a_namespace_may_be_opened_by_a_macro():
    files = {
        "a.h": "#define BEGIN_LOOM namespace loom {\nBEGIN_LOOM\nnamespace detail { inline void go() {} }\nEND_LOOM\n",
        "main.cc": '#include "a.h"\nvoid run() { loom::detail::go(); }',
    }
    assert calls(files) == ["main.cc:run -> a.h:go"]


def test_a_namespace_may_be_named_by_a_macro():
    files = {
        "name.h": "#define LOOM_NAMESPACE loom",
        "a.h": '#include "name.h"\nnamespace LOOM_NAMESPACE { inline void go(Options options = {}) {} }',
        "main.cc": '#include "a.h"\nvoid one() { LOOM_NAMESPACE::go(); }\nvoid other() { loom::go(); }',
    }
    assert calls(files) == ["main.cc:one -> a.h:go", "main.cc:other -> a.h:go"]


def test_a_function_is_found_beside_the_type_of_its_argument():
    files = {"a.cc": "namespace loom { struct Warp {}; void wind(Warp warp) {} }\nvoid run(loom::Warp w) { wind(w); }"}
    assert calls(files) == ["a.cc:run -> a.cc:wind"]


def test_a_header_may_name_a_class_that_a_source_file_defines():
    files = {
        "a.h": "class Inside;\nclass Loom { Inside* inside(); void run(); };",
        "a.cc": '#include "a.h"\nclass Inside { void go() {} };\nvoid Loom::run() { inside()->go(); }',
    }
    assert calls(files) == ["a.cc:Loom.run -> a.cc:Inside.go", "a.cc:Loom.run -> a.h:Loom.inside"]


def test_a_macro_sees_the_namespaces_of_its_file():
    assert calls({"a.cc": "namespace loom {\nvoid step() {}\n#define STEP step()\n}"}) == ["a.cc:STEP -> a.cc:step"]


def test_a_test_sees_the_members_of_its_fixture():
    code = 'class LoomTest { void thread() {} };\nTEST_F(LoomTest, thread) { thread(); }\nTEST_CASE("it weaves") {}'
    assert calls({"a.cc": code}) == ["a.cc:LoomTest.thread@2 -> a.cc:LoomTest.thread"]
    assert [symbol.name for symbol in symbols("a.cc", code).values() if symbol.is_test] == ["thread", "it weaves"]


def test_a_header_with_a_class_is_read_as_cpp():
    _, outline = read(
        "window.h",
        """
        /// A window.
        template <typename T, ENABLE_IF(sizeof(T) > 1)>
        class Window {
          Q_OBJECT
         public:
          UI_CONSTEXPR Window(int width) : width_(width) {}
          ~Window();
          bool operator==(const Window& other) const;
          enum class Mode { Full };
         signals:
          void closed();
        };
        """,
    )
    assert outline.problems == []
    assert [symbol.key for symbol in outline.symbols] == [
        *("class:Window", "fn:Window.Window", "fn:Window.~Window", "fn:Window.operator=="),
        *("enum:Window.Mode", "const:Window.Mode.Full", "fn:Window.closed"),
    ]
    assert (outline.symbols[0].start, outline.symbols[0].doc) == (2, "A window.")


def test_a_function_of_a_capitalised_namespace_may_be_defined_by_its_whole_name():
    files = {
        "dice.h": "namespace Game::Dice { int roll(int sides = 6); int twice(); }",
        "dice.cc": """
            #include "dice.h"
            int Game::Dice::roll(int sides) { return sides; }
            int Game::Dice::twice() { return roll(); }
        """,
        "main.cc": '#include "dice.h"\nint main() { return Game::Dice::twice(); }',
    }
    assert calls(files) == [
        "dice.cc:Game.Dice.twice -> dice.cc:Game.Dice.roll",
        "main.cc:main -> dice.cc:Game.Dice.twice",
    ]


def test_an_iterator_with_a_written_type_leads_to_the_elements():
    text = """
        struct Bee { void hum(); };
        void wake(std::vector<Bee*> bees) {
          for (std::vector<Bee*>::iterator bee = bees.begin(); bee != bees.end(); ++bee) (*bee)->hum();
        }
    """
    assert calls({"a.cc": text}) == ["a.cc:wake -> a.cc:Bee.hum"]


@pytest.mark.parametrize(
    "text",
    [
        "class Hive : public QObject {\n  Q_OBJECT\n  Q_DISABLE_COPY(Hive)\n\npublic:\n  explicit Hive();\n};\n",
        "int distance(const Cell& from,\n             const Cell& to, bool exact = true);\n",
    ],
)
def test_a_header_is_read_whole(text):
    assert read("a.h", text)[1].problems == []


def test_a_cuda_kernel_is_called_by_its_launch():
    files = {
        "k.cuh": "template <int N> __global__ void __launch_bounds__(256, 2) blur(float* __restrict__ p) {}",
        "run.cu": """
            #include "k.cuh"
            __host__ __device__ int blocks(int n) { return n; }
            void run(float *p) { __shared__ int t[2]; blur<4><<<blocks(1), dim3(1, 2),
                0>>>(p); }
        """,
    }
    assert calls(files) == ["run.cu:run -> k.cuh:blur", "run.cu:run -> run.cu:blocks"]
    assert [read(*file)[1].problems for file in files.items()] == [[], []]


@pytest.mark.parametrize(
    "header",
    [
        "struct Pot {\n  int size() const { return 1; }\n};",
        "struct Pot {\n  int size() { return 1; }\n};",
        "struct Base {};\nstruct Pot : Base { int size(); };",
        "struct Pot { int n = 1; int size(); };",
        "struct Pot { Pot(int n) : n(n) {} int n; int size(); };",
        "struct Pot {\n  int size();\n};",
    ],
)
def test_a_header_of_structs_is_read_as_cpp(header):
    assert "fn:Pot.size" in symbols("pot.h", header)
    assert read("pot.h", header)[1].problems == []
