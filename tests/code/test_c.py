import pytest

from muniment.shared.links import Predicate
from tests.support.calls import calls, edges, read, symbols


def test_a_call_goes_to_the_body_and_a_static_stays_in_its_file():
    files = {
        "motor.h": "int left(void);",
        "left.c": "static int limit(void);\nint left(void) { return limit(); }\nstatic int limit(void) { return 1; }",
        "drive.c": '#include "motor.h"\nint drive(void) { return left() + limit(); }',
    }
    assert calls(files) == ["drive.c:drive -> left.c:left", "left.c:left -> left.c:limit"]
    assert edges(files, Predicate.IMPORTS) == ["drive.c -> motor.h"]


def test_a_prototype_without_a_body_belongs_to_a_library():
    files = {"a.c": "extern void *malloc(long size);\nvoid a(void) { malloc(1); }"}
    assert (calls(files), edges(files, Predicate.REFERENCES)) == ([], ["a.c:a -> a.c:malloc"])


def test_a_macro_is_seen_only_through_includes():
    files = {
        "include/lib/all.h": '#include "clamp.h"',
        "include/lib/clamp.h": "#define CLAMP(x, pick) pick(smallest(x, 9))\nint smallest(int a, int b) { return a; }",
        "other/clamp.h": "#define CLAMP(x, pick) x\nint pick(int a) { return a; }",
        "a.c": "#include <lib/all.h>\nint a(void) { return CLAMP(1, abs); }",
        "b.c": "int b(void) { return CLAMP(1, abs); }",
    }
    assert calls(files) == [
        "a.c:a -> include/lib/clamp.h:CLAMP",
        "include/lib/clamp.h:CLAMP -> include/lib/clamp.h:smallest",
    ]


def test_a_generated_header_may_bring_in_any_other():
    files = {
        "check.h": "#define check(x) x\n#define assert(x) x",
        "a.c": '#include "generated.h"\nTEST_BEGIN(one) {}\nTEST_END\n\nTEST_BEGIN(two) { check(1); assert(1); }',
    }
    assert calls(files) == ["a.c:two -> check.h:check"]


def test_a_macro_hides_the_function_that_it_wraps():
    files = {
        "log.h": "void note(int line);\n#define note() note(__LINE__)",
        "log.c": "void note(int line) {}",
        "a.c": '#include "log.h"\nvoid a(void) { note(); }',
    }
    assert calls(files) == ["a.c:a -> log.h:note", "log.h:note -> log.c:note"]


@pytest.mark.parametrize(
    ("condition", "target"),
    [
        ("ifdef _WIN32", "nap@2"),
        ("if defined(__linux__) && !defined(SMALL)", "nap"),
        ("if LEVEL == 2", "nap"),
        ("if LEVEL > 2", "nap@2"),
        ("ifdef HAVE_NANOSLEEP", "nap"),
        ("if ULONG_MAX >> 31 >> 31 >= 3 && 'A' == 65", "nap"),
        ("if LIBRARY_VERSION >= 3", "nap"),
        ("if _MSC_VER >= 1400", "nap@2"),
    ],
)
def test_the_default_build_decides_between_two_definitions(condition, target):
    code = f"#define LEVEL 2\n#{condition}\nvoid nap() {{}}\n#else\nvoid nap() {{}}\n#endif\nvoid a() {{ nap(); }}"
    assert calls({"a.c": code}) == [f"a.c:a -> a.c:{target}"]
    assert edges({"a.c": code}, Predicate.REFERENCES) == [f"a.c:a -> a.c:{'nap@2' if target == 'nap' else 'nap'}"]


def test_a_stand_in_for_the_c_library_is_only_referred_to():
    files = {
        "compat.c": "#ifdef _WIN32\nchar *strndup(char *s, int n) {}\n#endif",
        "win32/poll.c": "int epoll_wait(void) {}",
        "a.c": "void a(void) { strndup(0, 1); epoll_wait(); }",
    }
    assert calls(files) == []
    assert edges(files, Predicate.REFERENCES) == ["a.c:a -> compat.c:strndup"]


@pytest.mark.parametrize(
    "code",
    [
        "CAST(struct item *, work(1));",
        "EACH(item, list) { work(1); }",
        "EACH(item, list)\n work(1);",
        "when(READY) { work(1); }",
        "(work)(1);",
        "int sizes[] = {\n#ifdef A\n work(1),\n#endif\n 2 };",
        "#ifdef A\n if (work(1)) {\n#else\n if (x) {\n#endif\n }",
        "if (x\n#ifdef A\n && work(1)\n#endif\n ) {}",
        "APPLY(+, work(1));",
    ],
)
def test_a_call_is_found_among_macros(code):
    text = f"int work(int n) {{ return n; }}\nvoid run(int x) {{\n {code}\n}}\nvoid last(void) {{}}"
    assert calls({"a.c": text}) == ["a.c:run -> a.c:work"]
    assert read("a.c", text)[1].problems == []


@pytest.mark.parametrize(
    "code", ["#if 0\nwork();\n#endif", '/* work() */ puts("work()");', "int (*work)(void); work();"]
)
def test_what_only_looks_like_a_call_is_none(code):
    assert calls({"a.c": f"int work(void) {{ return 1; }}\nvoid run(void) {{\n{code}\n}}"}) == []


@pytest.mark.parametrize(
    "code",
    [
        "MOTOR_API int spin(int n);",
        "MOTOR_EXTERN const Motor *spin(int n);",
        "MOTOR_EXTERN Speed (spin) (int n);",
        "int WINAPI spin(int n) { return n; }",
        "local_inline Speed spin(int n) { return n; }",
        "MAYBE_UNUSED(static int spin(int n)) { return n; }",
        "MOTOR_DECLARE(int)\nspin(int n) { return n; }",
        "MOTOR_EXTERN int MOTOR_CALL spin OF((int n));",
        "BOOL\nspin (int n) { return n; }",
        "void spin(char *format, ...) PRINTF_LIKE(1, 2) NO_THROW;",
        "__BEGIN_DECLS\nSpeed spin(int n);\n__END_DECLS",
        '#ifdef __cplusplus\nextern "C" {\n#endif\nint spin(int n);\n#ifdef __cplusplus\n}\n#endif',
        "#ifdef WIDE\nint spin(long n)\n#else\nint spin(int n)\n#endif\n{ return n; }",
        "int spin(n) int n; { return n; }",
        "local char FAR * spin(n, m)\n  int n;\n  char FAR *m;\n{ return m; }",
    ],
)
def test_decorations_do_not_hide_a_function(code):
    _, outline = read("a.h", code)
    assert ([symbol.key for symbol in outline.symbols], outline.problems) == (["fn:spin"], [])


def test_a_table_of_callbacks_refers_to_functions_and_fields():
    code = """
        struct ops { int (*open)(void); };
        static int open_disk(void) { return 0; }
        static const struct ops disk = { .open = open_disk };
        int run(struct ops *ops) { return ops->open(); }
    """
    references = edges({"a.c": code}, Predicate.REFERENCES)
    assert {"a.c:disk -> a.c:open_disk", "a.c:disk -> a.c:ops.open", "a.c:run -> a.c:ops.open"} <= set(references)


def test_symbols_have_kinds_signatures_and_docs():
    found = symbols(
        "motor.h",
        """
        #ifndef MOTOR_H
        #define MOTOR_H
        /** The faster of two. */
        #define MAX(a, b) \\
            ((a) > (b) ? (a) : (b))
        /* A motor. */
        typedef struct { int rpm; union { int volts; }; } Motor;
        enum mode { SLOW };
        typedef void (CALLBACK *Stalled)(Motor *);
        // Starts it.
        MOTOR_API int start(Motor *motor);
        TEST_IMPL(starts) {}
        #endif
        """,
    )
    assert list(found) == [
        *("macro:MAX", "struct:Motor", "field:Motor.rpm", "field:Motor.volts", "enum:mode", "const:SLOW"),
        *("type:Stalled", "fn:start", "fn:starts"),
    ]
    macro, start = found["macro:MAX"], found["fn:start"]
    assert (macro.start, macro.end, macro.signature, macro.doc) == (4, 5, "#define MAX(a, b)", "The faster of two.")
    assert (start.signature, start.doc) == ("MOTOR_API int start(Motor *motor)", "Starts it.")
    assert found["struct:Motor"].doc == "A motor."
    assert found["fn:starts"].is_test


def test_a_fallback_for_a_macro_of_the_standard_library_is_not_called():
    text = (
        "#ifndef isnan\nstatic int isnan(double x) { return x != x; }\n#endif\nint bad(double x) { return isnan(x); }"
    )
    assert calls({"a.c": text}) == []


def test_a_static_prototype_leads_to_a_body_that_does_not_repeat_the_word():
    text = "static int scan(void);\nint run(void) { return scan(); }\nint scan(void) { return 1; }"
    assert [call.partition("@")[0] for call in calls({"a.c": text})] == ["a.c:run -> a.c:scan"]
