import pytest

from muniment.shared.links import Predicate
from tests.support.calls import calls, edges, link, read, symbols, uncertain_calls

SHAPES = """
    from contextlib import contextmanager
    from typing import Generic, Iterator, Optional, TypeVar

    T = TypeVar("T")

    class Shape:
        def area(self): ...
        def copy(self): return self
        def __enter__(self): return self
        async def __aenter__(self): return self
        @classmethod
        def unit(cls): return cls()

    class Circle(Shape):
        def area(self): ...

    class Box(Generic[T]):
        def __init__(self, item: T): ...
        def get(self) -> T: ...

    class CircleBox(Box[Circle]): ...

    class Canvas:
        def __init__(self):
            self.first = Circle()
            self.first = self.first.copy()
            self.by_name: dict[str, Circle] = {}
        @property
        def last(self) -> "Optional[Circle]": ...
        def __iter__(self) -> Iterator[Circle]: ...

    class Named(NamedTuple):
        name: str
        shape: Circle

    def circles():
        yield Circle()

    @contextmanager
    def borrowed():
        yield Circle()

    async def fetch() -> Circle: ...
    def pair(): return Canvas(), Circle()
    def each(action: Callable[[Circle], None]): ...
"""


@pytest.mark.parametrize(
    "code",
    [
        "Circle().area()",
        "Circle.unit().copy().area()",
        "Canvas().first.area()",
        "Canvas().last.area()",
        "Canvas().by_name['a'].area()",
        "for name, shape in Canvas().by_name.items(): shape.area()",
        "[shape.area() for shape in Canvas()]",
        "next(circles()).area()",
        "Box(Circle()).get().area()",
        "CircleBox().get().area()",
        "with borrowed() as shape: shape.area()",
        "with Circle() as shape: shape.area()",
        "async with Circle() as shape: shape.area()",
        "(await fetch()).area()",
        "_, shape = pair(); shape.area()",
        "if isinstance(thing, Circle): thing.area()",
        "name, shape = Named(); shape.area()",
        "if not isinstance(thing, Circle): return\n    thing.area()",
        "cast(Circle, thing).area()",
        "each(lambda shape: shape.area())",
        "shape = Shape(); shape = Circle(); shape.area()",
        "f'{Circle().area()}'",
    ],
)
def test_a_receiver_is_typed(code):
    files = {"shapes.py": SHAPES, "use.py": f"from shapes import *\nasync def use(thing):\n    {code}"}
    assert [call for call in calls(files) if call.endswith("area")] == ["use.py:use -> shapes.py:Circle.area"]


@pytest.mark.parametrize(
    ("path", "code"),
    [
        ("tests/t.py", "import shop.keys; shop.keys.rotate()"),
        ("tests/t.py", "from shop import keys as k; k.rotate()"),
        ("tests/t.py", "from shop import turn; turn()"),
        ("src/shop/jobs/cron.py", "from ..keys import rotate; rotate()"),
        ("src/shop/cron.py", "from . import keys; keys.rotate()"),
        ("other/app/main.py", "from shop.keys import *; rotate()"),
    ],
)
def test_an_import_leads_to_the_original(path, code):
    files = {
        "src/shop/__init__.py": "from .keys import rotate as turn\nfrom . import keys",
        "src/shop/keys.py": "def rotate(): ...",
        "legacy/keys.py": "def rotate(): ...",
        path: code,
    }
    assert calls(files) == [f"{path} -> src/shop/keys.py:rotate"]


def test_pyproject_says_where_packages_lie():
    files = {"lib/keys.py": "def rotate(): ...", "cron.py": "import keys\nkeys.rotate()"}
    assert calls(files) == []
    manifest = {"pyproject.toml": "[tool.setuptools.packages.find]\nwhere = ['lib']"}
    assert calls(files | manifest) == ["cron.py -> lib/keys.py:rotate"]


def test_a_shared_name_is_not_a_call():
    files = {
        "app/__init__.py": "",
        "app/json.py": "def dumps(): ...",
        "app/pantry.py": """
            import json, requests
            class Shelf:
                def pop(self): ...
                def fetch(self): ...
                def stock(self): return pop()
            def restock(): ...
            def use(restock):
                [1].pop(), json.dumps(), requests.Session().fetch(), restock(), "restock()"  # restock()
        """,
    }
    assert calls(files) == uncertain_calls(files) == []


def test_super_follows_the_order_of_the_bases():
    code = """
        class Root:
            def run(self): ...
        class Left(Root): ...
        class Right(Root):
            def run(self): ...
        class Both(Left, Right):
            def run(self): super().run()
    """
    assert calls({"a.py": code}) == ["a.py:Both.run -> a.py:Right.run"]
    assert "a.py:Both.run -> a.py:Right.run" in edges({"a.py": code}, Predicate.OVERRIDES)
    assert "a.py:Both -> a.py:Left" in edges({"a.py": code}, Predicate.INHERITS)


def test_an_untyped_receiver_gets_the_likeliest_real_method():
    files = {
        "query.py": "class QuerySet:\n  def filter(self): ...\n  def order_by(self): ...",
        "log.py": "class Quiet:\n  def filter(self): ...",
        "tests/fakes.py": "class Fake:\n  def filter(self): ...\n  def order_by(self): ...",
        "tests/test_books.py": "def make(Book):\n  Book.objects.filter().order_by()",
    }
    assert uncertain_calls(files) == [
        "tests/test_books.py:make -> query.py:QuerySet.filter",
        "tests/test_books.py:make -> query.py:QuerySet.order_by",
    ]
    assert link(files)["tests/test_books.py"].unresolved == {"filter": 1, "order_by": 1}


def test_a_fixture_is_a_reference_and_gives_its_type():
    files = {
        "client.py": "class Client:\n  def get(self): ...",
        "tests/conftest.py": "from client import Client\n@pytest.fixture(name='api')\ndef make():\n  yield Client()",
        "tests/web/test_api.py": "def test_get(api):\n  api.get()\n@mark.usefixtures('api')\ndef test_up(): ...",
    }
    assert "tests/web/test_api.py:test_get -> client.py:Client.get" in calls(files)
    assert edges(files, Predicate.REFERENCES) == [
        "tests/web/test_api.py:test_get -> tests/conftest.py:make",
        "tests/web/test_api.py:test_up -> tests/conftest.py:make",
    ]


def test_symbols_have_kinds_spans_signatures_and_docs():
    found = symbols(
        "a.py",
        '''
        # The most that fit.
        LIMIT = 3
        class Ring:
            size = 1
            @cached
            def turn(self, by: int = 1) -> None:
                """Turn it."""
                def inner(): ...
            def turn(self): ...
        ''',
    )
    assert list(found) == [
        "const:LIMIT",
        "class:Ring",
        "field:Ring.size",
        "fn:Ring.turn",
        "fn:Ring.turn.inner",
        "fn:Ring.turn@2",
    ]
    turn = found["fn:Ring.turn"]
    assert (turn.start, turn.end, turn.signature, turn.doc) == (5, 8, "def turn(self, by: int = 1) -> None", "Turn it.")
    assert found["const:LIMIT"].doc == "The most that fit."


def test_a_digest_follows_the_code_but_not_its_layout_or_comments():
    def digest(code):
        return symbols("a.py", code)["fn:f"].digest

    plain = digest("def f(a, b):\n    if a:\n        a()\n        return 'x'")
    assert plain == digest('def f(\n  a,\n  b,\n):\n  """Doc."""\n  if a:  # Why.\n    a()\n\n    return "x"')
    assert plain != digest("def f(a, b):\n    if b:\n        a()\n        return 'x'")
    assert plain != digest("def f(a, b):\n    if a:\n        a()\n    return 'x'")


def test_a_half_written_file_loses_only_its_broken_region():
    code = "def first(): ...\n\ndef broken(a,:\n    x = (1\n\ndef last():\n    first()\n"
    assert read("a.py", code)[1].problems == ["syntax error near line 3"]
    assert calls({"a.py": code}) == ["a.py:last -> a.py:first"]


@pytest.mark.parametrize(
    "use",
    [
        "isinstance(item, Ring) and item.turn()",
        "not isinstance(item, Ring) or item.turn()",
        "item.turn() if isinstance(item, Ring) else None",
        "[each.turn() for each in item if isinstance(each, Ring)]",
    ],
)
def test_isinstance_narrows_within_an_expression(use):
    text = f"class Ring:\n    def turn(self): ...\ndef use(item):\n    return {use}"
    assert calls({"a.py": text}) == ["a.py:use -> a.py:Ring.turn"]


def test_a_parameter_without_a_type_has_that_of_the_overridden_method():
    text = """
        class Ring:
            def turn(self): ...
        class Hook:
            def run(self, count: int, target: Ring): ...
        class Turner(Hook):
            def run(self, count, target):
                target.turn()
    """
    assert calls({"a.py": text}) == ["a.py:Turner.run -> a.py:Ring.turn"]


def test_an_attribute_that_is_a_descriptor_holds_what_that_gives():
    text = """
        class Ring:
            def turn(self): ...
        class RingSetting:
            @overload
            def __get__(self, holder: None, kind) -> Self: ...
            @overload
            def __get__(self, holder: Config, kind) -> Ring: ...
            @overload
            def __get__(self, holder, kind) -> Self: ...
            def __get__(self, holder, kind): ...
        class Config:
            ring = RingSetting()
        def use(config: Config):
            config.ring.turn()
    """
    assert "a.py:use -> a.py:Ring.turn" in calls({"a.py": text})


def test_a_fallback_for_an_older_python_or_another_platform_is_not_called():
    text = """
        import sys
        if sys.version_info >= (3, 10):
            from bisect import insort
        else:
            def insort(): ...
        if sys.platform != "win32":
            def lock(): ...
        else:
            def lock(): ...
        insort(), lock()
    """
    assert calls({"a.py": text}) == ["a.py -> a.py:lock"]


def test_a_package_may_import_its_own_modules_by_their_full_names():
    files = {
        "shop/__init__.py": "from shop import cart\ncart.pay()",
        "shop/cart.py": "def pay(): ...",
        "main.py": "from shop import cart\ncart.pay()",
    }
    assert calls(files) == ["main.py -> shop/cart.py:pay", "shop/__init__.py -> shop/cart.py:pay"]
