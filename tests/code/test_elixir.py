import pytest

from muniment.shared.links import Predicate
from tests.support.calls import calls, edges, read, symbols, uncertain_calls

CART = {
    "cart.ex": r"""
        defmodule Shop.Cart do
          def add(cart), do: cart
          def add(cart, item, count \\ 1), do: {cart, item, count}
          defp secret(cart), do: cart
          defmodule Line do
            def total(line), do: line
          end
        end
    """
}


def called(header, body, files=CART):
    found = calls(files | {"use.ex": f"defmodule Shop.Till do\n{header}\ndef go(x) do\n{body}\nend\nend"})
    return [call.rpartition(":")[2] for call in found if call.startswith("use.ex:Shop.Till.go")]


@pytest.mark.parametrize(
    ("header", "body", "targets"),
    [
        ("", "Shop.Cart.add(x)", ["Shop.Cart.add"]),
        ("alias Shop.Cart", "x |> Cart.add(1)", ["Shop.Cart.add@2"]),
        ("alias Shop.Cart, as: C", "C.add x, 1, 2", ["Shop.Cart.add@2"]),
        ("alias Shop.{Cart, Other}", "x |> Cart.Line.total", ["Shop.Cart.Line.total"]),
        ("import Shop.Cart", "add(x); secret(x)", ["Shop.Cart.add"]),
        ("import Shop.Cart, only: [add: 2]", "add(x); add(x, 1)", ["Shop.Cart.add@2"]),
        (
            "import Shop.Cart\ndefp add(a, b, c, d), do: 1",
            "add(x); add(1, 2, 3, 4)",
            ["Shop.Cart.add", "Shop.Till.add"],
        ),
        ("@cart Shop.Cart", "@cart.add(x)", ["Shop.Cart.add"]),
        ("def own, do: 1", "__MODULE__.own()", ["Shop.Till.own"]),
        ("", "apply(Shop.Cart, :add, [x, 1])", ["Shop.Cart.add@2"]),
        ("def add(x), do: 1", "Cart.add(x); Map.add(x); :lists.add(x); x.add; add.(x)", []),
        (
            "import Shop.Cart",
            '~H"""\n<Shop.Cart.Line.total a={add(@x)} />\n"""',
            ["Shop.Cart.Line.total", "Shop.Cart.add"],
        ),
    ],
)
def test_a_call_is_found_by_module_name_and_arity(header, body, targets):
    assert called(header, body) == targets


def test_use_pastes_in_imports_aliases_and_functions():
    web = """
        defmodule Web do
          defmacro __using__(which), do: apply(__MODULE__, which, [])
          def page do
            quote do
              import Shop.Cart
              def title, do: 1
              unquote(shared())
            end
          end
          defp shared, do: quote(do: alias(Shop.Cart.Line))
        end
    """
    found = called("use Web, :page", "add(x); Line.total(x); Shop.Till.title()", CART | {"web.ex": web})
    assert found == ["Shop.Cart.Line.total", "Shop.Cart.add", "Web.page.title"]


def test_unquoted_code_runs_in_the_module_around_the_quote():
    assert called("defp own(x), do: x", "quote do: {:ok, unquote(own(x))}") == ["Shop.Till.own"]


def test_clauses_are_one_symbol_with_their_doc():
    text = """
        defmodule A do
          @moduledoc "Sums."
          @limit 3
          @type t :: list()
          @doc \"""
          Adds up.
          \"""
          @spec sum(t) :: integer
          def sum([]), do: 0
          def sum([a | b]) when a < @limit do
            a + sum(b)
          end
        end
    """
    found = symbols("a.ex", text)
    assert list(found) == ["module:A", "const:A.limit", "type:A.t", "fn:A.sum"]
    assert (found["module:A"].doc, found["fn:A.sum"].doc) == ("Sums.", "Adds up.")
    assert (found["fn:A.sum"].start, found["fn:A.sum"].end) == (9, 12)
    assert calls({"a.ex": text}) == ["a.ex:A.sum -> a.ex:A.sum"]


def test_behaviours_and_protocols_are_overridden_and_a_dynamic_call_is_uncertain():
    text = """
        defmodule Store do
          @callback fetch(key :: term) :: term
          def run(store), do: store.fetch(1)
        end
        defmodule Disk do
          @behaviour Store
          def fetch(key), do: key
          def fetch(key, other), do: other
        end
        defprotocol Size do
          def size(data)
        end
        defimpl Size, for: Disk do
          def size(_), do: 1
        end
    """
    assert edges({"a.ex": text}, Predicate.OVERRIDES) == [
        "a.ex:Disk.fetch -> a.ex:Store.fetch",
        "a.ex:Size.Disk.size -> a.ex:Size.size",
    ]
    assert uncertain_calls({"a.ex": text}) == ["a.ex:Store.run -> a.ex:Store.fetch"]


def test_captures_plugs_and_delegates_lead_to_their_functions():
    text = """
        defmodule A do
          plug :check
          defdelegate put(cart, item), to: Shop.Cart, as: :add
          def all(x), do: Enum.map(x, &Shop.Cart.add/2)
          defp check(conn, _), do: conn
        end
    """
    assert calls(CART | {"a.ex": text}) == ["a.ex:A.put -> cart.ex:Shop.Cart.add@2"]
    references = edges(CART | {"a.ex": text}, Predicate.REFERENCES)
    assert {"a.ex:A -> a.ex:A.check", "a.ex:A.all -> cart.ex:Shop.Cart.add@2"} <= set(references)


def test_each_exunit_test_is_a_symbol():
    text = 'defmodule T do\n describe "add" do\n  test "one" do\n   Shop.Cart.add(1)\n  end\n end\nend'
    assert calls(CART | {"a_test.exs": text}) == ["a_test.exs:T.add > one -> cart.ex:Shop.Cart.add"]
    assert symbols("a_test.exs", text)["test:T.add > one"].is_test


@pytest.mark.parametrize(
    ("view", "template"),
    [
        ("web/page_html.ex", "web/page_html/home.html.heex"),
        ("web/page_live.ex", "web/page_live.html.heex"),
        ("web/views/page_view.ex", "web/templates/page/home.html.eex"),
    ],
)
def test_a_template_calls_what_its_view_can(view, template):
    files = CART | {
        view: "defmodule Page do\n alias Shop.Cart\n defp shown?(x), do: x\nend",
        template: "<%= if shown?(@x) do %>\n<p><%= Cart.add(@x) %></p>\n<% end %>",
    }
    assert calls(files) == [f"{template} -> cart.ex:Shop.Cart.add", f"{template} -> {view}:Page.shown?"]


def test_half_written_code_keeps_the_rest():
    outline = read("a.ex", "defmodule A do\n  def one do\n    two(1,\n  end\n\n  def two(a), do: a\nend")[1]
    assert "fn:A.two" in [symbol.key for symbol in outline.symbols]
    assert outline.problems
