import pytest

from muniment.features.code.shapes import FileShapes
from muniment.features.code.signatures import misfit
from muniment.features.review.notes import MOST_NOTES_ALL_READ
from muniment.ingest.code.expressions import last_name
from muniment.shared.errors import BadInput, NotFound
from tests.support.repositories import ScratchRepository
from tests.support.vaults import ScratchVault

UTILS = "def unquote(value):\n    text = value.strip()\n    return text[1:-1]\n\n\ndef keep():\n    return 1\n"
PROJECT = {
    "app/__init__.py": "from app.utils import keep\n",
    "app/utils.py": UTILS,
    "app/auth.py": "from app.utils import unquote as strip\n\n\ndef parse(header):\n    return strip(header)\n",
    "app/main.py": "import app\nfrom app import auth\n\n\ndef run():\n    return auth.parse(app.keep())\n",
    "app/shop.py": "class Cart:\n    def __init__(self, owner):\n        pass\n\n    def add_item(self, item):\n"
    "        pass\n\n\nclass Basket(Cart):\n    pass\n",
    "app/till.py": "from app.shop import Basket\n\n\ndef sell(other):\n    Basket('me').add_item(item=1)\n"
    "    other.add_item(2)\n",
    "tests/test_auth.py": "from app.auth import parse\n\n\ndef test_parse():\n    parse('x')\n",
    "docs/guide.md": "# Guide\n\n`unquote` strips quotes.\n",
    "docs/adr/0001-lenient.md": "# Lenient\n\n`app.auth.parse` never raises.\n",
}


@pytest.fixture
def review(repository, open_folder):
    repository.commit(PROJECT)
    vault = open_folder(repository.folder)

    def after(files, **arguments):
        vault.write(files)
        return vault.call("code_review", **arguments)

    return after


def broken(answer):
    return [f"{each['source']}:{each['lines'][0]}{'?' * each.get('uncertain', False)}" for each in answer["broken"]]


def names(items):
    return [item["id"].rpartition(":")[2] for item in items]


def test_a_deleted_function_that_is_still_used_is_traced_to_callers_tests_and_docs(review):
    answer = review({"app/utils.py": "def keep():\n    return 1\n"})
    assert answer["changed"] == [{"id": "sym://main/app/utils.py#fn:unquote", "change": "removed"}]
    assert broken(answer) == ["app/auth.py:1", "app/auth.py:5"]
    assert {"parse", "run"} <= set(names(answer["callers"]))
    assert names(answer["tests"]) == ["test_parse"]
    assert [(each["source"], each["lines"]) for each in answer["docs"]] == [("docs/guide.md", "3-3")]


def test_a_rename_breaks_only_what_was_left_behind(review):
    answer = review({"app/utils.py": UTILS.replace("unquote", "unwrap")})
    assert answer["changed"][0]["change"] == "renamed"
    assert "renamed to `unwrap`" in answer["broken"][0]["reason"]
    assert broken(review({"app/auth.py": PROJECT["app/auth.py"].replace("unquote", "unwrap")})) == []


def test_a_half_done_rename_brings_up_the_notes_and_every_cause_gets_a_place(review):
    review({"docs/shop.md": "The `add_item` option.\n"})
    shop = PROJECT["app/shop.py"].replace("add_item", "put") + "HOOK = 'add_item'\n"
    answer = review({"app/shop.py": shop, "app/utils.py": "def keep():\n    return 1\n"}, limit=2)
    assert [each["source"] for each in answer["docs"]] == ["docs/guide.md", "docs/shop.md"]
    assert len({each["symbol"] for each in answer["broken"]}) == 2


def test_a_moved_file_and_a_removed_class_are_one_change_each(review):
    answer = review({"app/utils.py": None, "app/text.py": UTILS, "app/shop.py": "class Basket:\n    pass\n"})
    assert [(each["id"].rpartition("/")[2], each["change"]) for each in answer["changed"]] == [
        ("shop.py#class:Cart", "removed"),
        ("text.py", "moved"),
        ("shop.py#class:Basket", "signature"),
    ]


def test_a_name_that_still_leads_somewhere_is_not_broken(review):
    rest = "\n\ndef keep():\n    return 1\n"
    assert broken(review({"app/utils.py": "from urllib.parse import unquote" + rest})) == []
    assert broken(review({"app/utils.py": "from app.text import unquote" + rest, "app/text.py": UTILS})) == []


def test_a_deleted_module_and_a_dropped_export_break_their_users(review):
    assert broken(review({"app/__init__.py": ""})) == ["app/main.py:6"]
    found = broken(review({"app/__init__.py": PROJECT["app/__init__.py"], "app/auth.py": None}))
    assert {"app/main.py:2", "tests/test_auth.py:1"} <= set(found)


def test_a_removed_method_is_certain_only_where_the_receiver_is_known(review):
    shop = PROJECT["app/shop.py"].replace("add_item(self, item):\n        pass", "clear(self):\n        return 0")
    assert broken(review({"app/shop.py": shop})) == ["app/till.py:5", "app/till.py:6?"]


def test_calls_that_no_longer_fit_are_named_with_the_reason(review):
    shop = PROJECT["app/shop.py"]
    assert broken(review({"app/shop.py": shop.replace("self, item", "self, item, count=1")})) == []
    answer = review({"app/shop.py": shop.replace("self, item", "self, article").replace("owner", "owner, currency")})
    reasons = " ".join(each["reason"] for each in answer["broken"])
    assert "no parameter `item`" in reasons
    assert "`currency` gets no argument" in reasons
    assert {each["change"] for each in answer["changed"]} == {"signature"}


def test_members_that_went_with_a_base_class_break_their_users(review):
    answer = review({"app/shop.py": PROJECT["app/shop.py"].replace("Basket(Cart)", "Basket")})
    assert broken(answer) == ["app/till.py:5"]
    assert answer["broken"][0]["symbol"].endswith("Cart.add_item")


DATACLASS = "@dataclass\nclass Loan:\n    book: str\n    {}\n@dataclass\nclass Hold(Loan):\n    desk: int = 1\n"
MODEL = "from pydantic import BaseModel\nclass Loan(BaseModel):\n    book: str\n    {}\n"
LOANS = "def lend():\n    Loan('a', 2)\n    Hold('a', days=2, desk=3)\n"


@pytest.mark.parametrize(
    ("path", "text", "before", "after", "lines"),
    [
        ("a.py", DATACLASS + LOANS, "days: int", "weeks: int", [10]),
        ("a.py", DATACLASS + LOANS, "days: int", "days: int = field(kw_only=True)", [9]),
        ("a.py", DATACLASS + LOANS, "days: int", "days: int; fee: int = field(repr=False)", [9, 10]),
        ("a.py", DATACLASS + LOANS, "days: int", "days: int; fee: list = field(default_factory=list)", []),
        ("a.py", DATACLASS + LOANS, "days: int", "days: int; LIMIT: ClassVar[int]; cache = None", []),
        ("a.py", "class Loan(NamedTuple):\n    {}\nLoan(1, 2)", "a: int; b: int", "a: int", [3]),
        ("a.py", "class Loan:\n    {}\nLoan()", "a: int", "a: int; b: int", []),
        ("a.py", MODEL + "Loan(book='a', days=2)", "days: int", "weeks: int = 1", [5]),
        ("a.py", MODEL + "Loan(book='a', days=2)", "days: int", "weeks: int = Field(..., gt=0)", [5]),
        (
            "a.kt",
            "data class Loan({}) {{\nconstructor() : this(1) }}\nval a = Loan(1)\nval b = Loan()",
            "val a: Int",
            "val a: Int, val b: Int",
            [2, 3],
        ),
        ("a.scala", "case class Loan({})\nobject A {{ val a = Loan(1, b = 2) }}", "a: Int, b: Int", "a: Int", [2]),
        ("A.java", "record Loan({}) {{}}\nclass A {{ Object a = new Loan(1); }}", "int a", "int a, int b", [2]),
        ("A.cs", "record Loan({});\nclass A {{ object a = new Loan(1); }}", "int A", "int A, int B = 2", []),
    ],
)
def test_calls_are_held_against_a_constructor_that_nobody_wrote(
    repository, open_folder, path, text, before, after, lines
):
    repository.commit({path: text.format(before)})
    vault = open_folder(repository.folder)
    vault.write({path: text.format(after)})
    assert [int(each["lines"].split("-")[0]) for each in vault.call("code_review")["broken"]] == lines


def test_a_body_change_brings_up_its_decision_and_a_reformat_nothing(review):
    assert not any(review({"app/auth.py": PROJECT["app/auth.py"].replace("(header)", "( header )")})["totals"].values())
    answer = review({"app/auth.py": PROJECT["app/auth.py"].replace("strip(header)", "strip(header.lower())")})
    assert (names(answer["changed"]), answer["broken"], names(answer["tests"])) == (["parse"], [], ["test_parse"])
    assert [each["decision"] for each in answer["docs"]] == ["Lenient"]


def test_a_small_change_to_a_hub_gets_a_small_answer_with_true_totals(repository, open_folder):
    callers = "from hub import hub\n" + "".join(f"def caller_{number}():\n    hub()\n" for number in range(400))
    repository.commit({"hub.py": "def hub():\n    return 1\n", "callers.py": callers})
    vault = open_folder(repository.folder)
    vault.write({"hub.py": "def hub():\n    return 2\n"})
    assert len(vault.text("code_review")) < 4500
    assert vault.call("code_review")["totals"]["callers"] >= 400


def test_bad_revisions_and_unfinished_merges_are_explained(repository, open_folder, make_vault):
    with pytest.raises(BadInput, match="not in a git repository"):
        make_vault({"a.py": ""}).call("code_review")
    vault = open_folder(repository.folder)
    with pytest.raises(BadInput, match="no commit yet"):
        vault.call("code_review")
    repository.commit({"a.py": "X = 1\n"})
    for revision in "nowhere", "HEAD~9", "HEAD:a.py", "\0":
        with pytest.raises(NotFound, match="knows no commit"):
            vault.call("code_review", base=revision)
    repository.git("switch", "-qc", "side")
    repository.commit({"a.py": "X = 2\n"})
    repository.git("switch", "-q", "main")
    repository.commit({"a.py": "X = 3\n"})
    repository.git("merge", "side", check=False)
    assert "merge is in progress" in vault.call("code_review")["limits"][0]


def test_folders_left_out_of_a_sparse_checkout_are_not_deleted(repository, open_folder):
    repository.commit(PROJECT)
    repository.git("sparse-checkout", "set", "app")
    assert open_folder(repository.folder).call("code_review")["changed"] == []


def test_the_command_needs_no_vault_and_fails_on_a_break(repository, home):
    repository.commit(PROJECT)
    assert "No code differs" in home.run("review", cwd=repository.folder).stdout
    repository.commit({"app/utils.py": "def keep():\n    return 1\n"})
    done = home.run("review", "HEAD~1", "--check", cwd=repository.folder, check=False)
    assert (done.returncode, "app/auth.py:5" in done.stdout) == (1, True)


@pytest.mark.parametrize(
    ("reader", "text", "fits"),
    [
        ("python", "def f(a, /, b=1, *, c: dict[str, int]): ...\nf(1, c={}); f(1, 2, 3); f(1); f(*x, **y)", "ynny"),
        ("python", "class A:\n def f(self, *rest, **options): ...\nx.f(); x.f(1, 2, k=3)", "yy"),
        ("python", "def f(action): ...\nf(lambda: 1); f(lambda a=1: a, 2); f(action=1); f(act=1)", "ynyn"),
        ("tsx", "function f(props) {}\nconst F = f; [<F />, f(...all), f()]", "yn"),
        ("php", "<?php function f($a, $b = 1) {}\nf(b: 1, a: 2); f(b: 1); f(...$all);", "yny"),
        ("dart", "void f(int a, {required int b, int c = 1}) {}\nvoid g() { f(1, b: 2); f(1); f(1, 2); }", "ynn"),
        ("swift", "func f(_ a: Int, to b: Int, c: () -> ()) {}\nf(1, to: 2) {}; f(1, 2) {}; f(1, to: 2)", "ynn"),
        ("csharp", "class A { void f(int a, int b = 1) {}\nvoid g() { f(b: 1, a: 1); f(); } }", "yn"),
        ("lua", "function f(a, ...) end\nf(1, 2, 3); f()", "yn"),
        ("r", "f <- function(a, b = 1) a\nf(b = 1, 2); f(1, z = 2)", "yn"),
        ("ruby", "def f(a, options) end\nf(1, b: 2, c: 3, &x); f 1; f(1, 2, b: 3)", "ynn"),
        ("typescript", "const f = <T,>(a: T, b?: Map<T, T>, c = () => 1) => a\nf(1); f(); f(1, 2, 3, 4)", "ynn"),
        ("javascript", "function f({ a = 1 }, ...rest) {}\nf({ a: 1 }, 2, 3); f()", "yn"),
        ("java", "class A { void f(int a, String... b) {}\nvoid g() { f(1); f(); f(1, x, y); } }", "yny"),
        ("kotlin", "fun f(a: Int, b: Int = 2) {}\nval x = listOf(f(1), f(b = 1), f(1, c = 2))", "ynn"),
        ("go", "package p; func (s *S) f(a, b int, c string) {}\nfunc g() { s.f(1, 2, x); s.f(1, x) }", "yn"),
        ("rust", "impl S { fn f(&mut self, a: u8) {} }\nfn g() { s.f(1); S::f(s, 1); s.f(1, 2); }", "yyn"),
        ("c", "int f(char *a) { return 0; }\nint g(void) { f(*p); f(); }", "yn"),
        ("ruby", "def f(a, b:, c: 1, &block) end\nf(1, b: 2); f(1); f(1, 2)", "ynn"),
    ],
)
def test_arguments_are_held_against_parameters_in_any_language(reader, text, fits):
    shapes = FileShapes(text, reader)
    (signature,) = shapes.signatures("fn:f") or shapes.signatures("fn:A.f") or shapes.signatures("fn:S.f")
    calls = [call for call in shapes.calls[text.count("\n") + 1] if last_name(call.callee) == "f"]
    assert "".join("n" if misfit(signature, call) else "y" for call in calls) == fits


SITE = {
    "shop/views.py": "def dim(request): ...\ndef other(request): ...\n",
    "shop/urls.py": "from django.urls import path\nfrom shop import views\n"
    "urlpatterns = [\n    path('lamps/dim/', views.dim, name='dim'),\n    path('<kind>/dim/', views.other),\n]\n",
    "shop/tests.py": "from django.test import TestCase\nfrom django.urls import reverse\n"
    "class LampTest(TestCase):\n    def test_by_name(self):\n        self.client.get(reverse('dim'))\n"
    "    def test_by_path(self):\n        self.client.get('/lamps/dim/')\n",
    "shop/models.py": "from django.db import models\nclass Lamp(models.Model):\n"
    "    def save(self):\n        super().save()\n    def glow(self): ...\n"
    "def use(lamp: Lamp):\n    lamp.save()\n    lamp.glow()\n"
    "def make() -> Lamp: ...\ndef shine():\n    make().glow()\n",
}


@pytest.fixture(scope="module")
def edit_site(home, tmp_path_factory):
    repository = ScratchRepository(tmp_path_factory.mktemp("site") / "project")
    repository.commit(SITE)
    vault = ScratchVault(home, repository.folder, {})

    def after(*edits):
        files = dict(SITE)
        for path, old, new in edits:
            assert old in files[path]
            files[path] = files[path].replace(old, new)
        vault.write(files)
        return vault.call("code_review")

    yield after
    vault.close()


def lines_of(answer):
    return [f"{b['source']}:{b['lines'].partition('-')[0]}{'?' * b.get('uncertain', False)}" for b in answer["broken"]]


def test_a_changed_route_breaks_its_requests_although_no_symbol_is_gone(edit_site):
    answer = edit_site(("shop/urls.py", "name='dim'", "name='darken'"))
    assert lines_of(answer) == ["shop/tests.py:5"]
    assert "led to `dim` in shop/views.py, and now leads nowhere" in answer["broken"][0]["reason"]
    assert names(answer["tests"])[0] == "LampTest.test_by_name"


def test_a_request_that_falls_to_another_route_is_in_doubt(edit_site):
    answer = edit_site(("shop/urls.py", "'lamps/dim/'", "'lamps/darken/'"))
    assert lines_of(answer) == ["shop/tests.py:7?"]
    assert "now leads to `other`" in answer["broken"][0]["reason"]


def test_a_handler_that_is_renamed_with_its_route_breaks_nothing(edit_site):
    assert lines_of(edit_site(("shop/views.py", "dim", "fade"), ("shop/urls.py", "views.dim", "views.fade"))) == []


def test_a_lost_method_is_broken_whatever_the_class_inherits_unless_it_showed_that_it_overrides(edit_site):
    assert lines_of(edit_site(("shop/models.py", "def glow", "def gleam"))) == ["shop/models.py:8", "shop/models.py:11"]
    assert lines_of(edit_site(("shop/models.py", "def save(self):\n        super().save()", "pass"))) == []


def test_a_base_that_comes_with_the_change_may_supply_what_went(edit_site):
    edits = ("shop/models.py", "def glow", "def gleam"), ("shop/models.py", "models.Model", "models.Glowing")
    assert lines_of(edit_site(*edits)) == ["shop/models.py:8?", "shop/models.py:11?"]


def test_a_receiver_whose_type_is_no_longer_known_is_not_broken(edit_site):
    assert lines_of(edit_site(("shop/models.py", "make() -> Lamp: ...", "make(): return load()"))) == []


def test_a_call_that_lost_its_edge_by_not_fitting_is_found_and_its_neighbour_is_not(repository, open_folder):
    store = "class Store { fun get(key: Int) = 1 }\nclass Shelf { fun get(key: Int) = 1 }\n"
    uses = "fun a(store: Store) = store.get(1)\nfun b(store: Store, shelf: Shelf) = shelf.get(store.get(1, 2))\n"
    repository.commit({"Store.kt": store, "Use.kt": uses})
    vault = open_folder(repository.folder)
    vault.write({"Store.kt": store.replace("key: Int", "key: Int, fallback: Int", 1)})
    assert broken(vault.call("code_review")) == ["Use.kt:1"]


def test_a_lost_name_is_looked_for_where_no_edge_leads(review):
    answer = review({"app/utils.py": UTILS.replace("unquote", "unwrap"), "hooks.xyz": "on_load = app.utils:unquote\n"})
    assert answer["mentions"] == [
        {
            "source": "hooks.xyz",
            "lines": "1-1",
            "text": "on_load = app.utils:unquote",
            "symbol": "sym://main/app/utils.py#fn:unquote",
        }
    ]


def test_a_file_that_only_imports_is_marked_and_comes_last(review):
    for utils in "def keep():\n    return 1\n", UTILS.replace("1:-1", "1:"):
        callers = review({"app/utils.py": utils})["callers"]
        marks = [each.get("imports", False) for each in callers]
        assert marks == sorted(marks) == ["#" not in each["id"] for each in callers]
        assert any(marks)


ROUTES, LAMPS = "config/routes.rb", "app/controllers/lamps_controller.rb"
RAILS = {
    ROUTES: 'Rails.application.routes.draw do\n  get "/top" => "lamps#top"\n  resources :lamps\nend\n',
    LAMPS: "class LampsController < Base\n  def top; end\n  def index; end\n  def create; end\nend\n",
    "app/views/lamps/index.html.erb": "<%= top_path %>\n<%= lamps_path %>\n",
    "spec/lamps_spec.rb": 'it("a") { get "/top" }\nit("b") { get "/lamps" }\nit("c") { post lamps_path }\n',
}


def test_what_rails_still_answers_is_not_certainly_broken(repository, open_folder):
    repository.commit(RAILS)
    vault = open_folder(repository.folder)

    def after(files):
        vault.write(RAILS | files)
        return lines_of(vault.call("code_review"))

    def without(action):
        return {LAMPS: RAILS[LAMPS].replace(f"  def {action}; end\n", "")}

    redirect = {ROUTES: RAILS[ROUTES].replace('"lamps#top"', 'redirect("/lamps")')}
    assert after(redirect | without("top")) == ["spec/lamps_spec.rb:1?"]
    assert after(without("top")) == [f"{ROUTES}:2", "spec/lamps_spec.rb:1"]
    assert after(without("index")) == []
    assert after({"app/views/lamps/index.html.erb": None}) == [f"{LAMPS}:1?"]
    renamed = {ROUTES: RAILS[ROUTES].replace('#top"', '#top", as: :best')}
    assert after(renamed) == ["app/views/lamps/index.html.erb:1"]


@pytest.mark.parametrize(("others", "by_alias"), [(0, ["docs/trolley.md"]), (MOST_NOTES_ALL_READ, [])])
def test_among_many_notes_only_those_that_spell_a_changed_name_are_read(repository, open_folder, others, by_alias):
    sample = "```python\nfrom app.{0} import {1}\n\n{1}('me')\n```\n".format
    files = {"docs/cart.md": sample("shop", "Cart"), "docs/trolley.md": sample("british", "Trolley")}
    files |= {f"notes/{number}.md": f"Note {number}.\n" for number in range(others)}
    repository.commit(PROJECT | files | {"app/british.py": "from app.shop import Cart as Trolley\n"})
    vault = open_folder(repository.folder, serve=True)
    shop = PROJECT["app/shop.py"].replace("self, owner", "self, owner, till")
    vault.write({"app/shop.py": shop, "app/utils.py": "def keep():\n    return 1\n"})
    docs = vault.call("code_review")["docs"]
    assert sorted(each["source"] for each in docs) == ["docs/cart.md", "docs/guide.md", *by_alias]
