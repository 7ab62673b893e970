from blake3 import blake3

from muniment.features.history.compare import Version, compare
from muniment.ingest.code.outliner import outline_code
from muniment.shared.links import Place

CART = """class Cart:
    def add(self, item):
        self.items.append(item)
        return len(self.items)

    def total(self):
        prices = [item.price for item in self.items]
        return sum(prices)
"""


def changes(old, new):
    def versions(files):
        return {
            Place("main", path): Version(blake3(text.encode()).digest(), outline_code(text, "python")[1])
            for path, text in files.items()
        }

    def name(state):
        return f"{state.place.path}#{state.qualified_name}" if state else "-"

    found = compare(versions(old), versions(new)).changes
    return {f"{change.detail} {name(change.old)} {name(change.new)}" for change in found if change.state.key}


def test_layout_comments_and_docstrings_are_no_change():
    old = "def f(a, b):\n    return g('x', a)\n"
    new = '# Why.\ndef f(\n    a,\n    b,\n):\n    """Docs."""\n    return g("x", a)  # Note.\n'
    assert changes({"a.py": old}, {"a.py": new}) == set()


def test_parentheses_are_a_change_only_where_they_group():
    old = "def f(a, b):\n    if a and b:\n        return a + b\n    c = a + b * 2\n"
    wrapped = old.replace("a and b", "(\n a and b\n    )").replace("return a + b", "return (\n a + b\n    )")
    assert changes({"a.py": old}, {"a.py": wrapped}) == set()
    assert changes({"a.py": old}, {"a.py": old.replace("= a + b", "= (a + b)")}) == {"changed a.py#f a.py#f"}


def test_a_separator_inside_a_string_is_a_change():
    old = "def f(a):\n    return a.split(',')\n"
    assert changes({"a.py": old}, {"a.py": old.replace(",", ";")}) == {"changed a.py#f a.py#f"}


def test_a_signature_is_told_from_a_body():
    old = "def f(a):\n    return 1\ndef g():\n    return 2\n"
    new = "def f(a, b):\n    return 1\ndef g():\n    return 3\n"
    assert changes({"a.py": old}, {"a.py": new}) == {"signature a.py#f a.py#f", "changed a.py#g a.py#g"}


def test_a_renamed_class_takes_its_edited_method_along():
    new = CART.replace("Cart", "Basket").replace("sum(prices)", "round(sum(prices))")
    assert changes({"a.py": CART}, {"a.py": new}) == {
        "renamed a.py#Cart a.py#Basket",
        "renamed a.py#Cart.add a.py#Basket.add",
        "renamed a.py#Cart.total a.py#Basket.total",
    }


def test_namesakes_in_moved_files_each_follow_their_own_file():
    files = {"one.py": "def main():\n    return 1\n", "two.py": "def main():\n    return 1\n"}
    assert changes(files, {f"tools/{path}": text for path, text in files.items()}) == {
        "moved one.py#main tools/one.py#main",
        "moved two.py#main tools/two.py#main",
    }


def test_an_unrelated_function_is_not_taken_for_a_rename():
    old, new = "def charge(x):\n    return x * 2\n", "def notify(x):\n    print(x)\n"
    assert changes({"a.py": old}, {"a.py": new}) == {"removed a.py#charge -", "added - a.py#notify"}


def test_an_inserted_overload_leaves_the_others_unchanged():
    overload = "@overload\ndef f(a: {}): ...\n"
    old = overload.format("int") + "def f(a):\n    return a\n"
    found = changes({"a.py": old}, {"a.py": overload.format("str") + old})
    assert {change.split()[0] for change in found} == {"added", "moved"}
