import pytest

from muniment.shared.links import Predicate
from tests.support.calls import calls, edges, read, symbols

CLUB = {
    "Club.csproj": "<Project/>",
    "Ledger.cs": "namespace Club.Books; public class Ledger { public int Dues() => 1; public List<Ledger> All; }",
    "_Imports.razor": "@using Club.Books",
}


@pytest.mark.parametrize(
    "markup",
    [
        "<p>Owed: @Book.Dues().</p>",
        '<p title="@(Book.Dues() + 1)">mail@example.com @* @Gone() *@ @@it\'s</p>',
        '<button @onclick="() => Book.Dues()">Pay</button>',
        "@foreach (var each in Book.All)\n{\n<li>It's {<b>@each.Dues()</b><br></li>\n}",
        "@if (1 < 2) { <hr> } else if (true) { @:It's due\n } else { var n = Book.Dues(); <p>@n</p> }",
        "@{ var book = Book; RenderFragment f = @<p>it's</p>; }\n<p>@book?.Dues()</p>",
        "@switch (1) { case 1: <p>@Book.Dues()</p> break; }",
    ],
)
def test_calls_in_markup_are_the_files(markup):
    page = f'@page "/dues"\n@inject Ledger Book\n{markup}\n'
    assert calls(CLUB | {"Pages/Dues.razor": page}) == ["Pages/Dues.razor -> Ledger.cs:Ledger.Dues"]
    assert read("Dues.razor", page)[1].problems == []


def test_members_keep_their_lines_and_are_used_by_handlers():
    page = '@using A\n<button @onclick="Pay" />\n@code {\n  void Pay() { var s = "}"; }\n}\n@code { int n; }'
    assert {key: each.start for key, each in symbols("A.razor", page).items()} == {"fn:Pay": 4, "field:n": 6}
    assert edges({"A.razor": page}, Predicate.REFERENCES) == ["A.razor -> A.razor:Pay"]


def test_a_component_and_its_code_behind_are_one_class():
    files = {
        "Cart.razor": "@Total()\n@code { void Redraw() {} }",
        "Cart.razor.cs": "namespace Shop; partial class Cart { int Total() { Redraw(); return 1; } }",
        "Home.razor": "<Cart />",
    }
    assert calls(files) == ["Cart.razor -> Cart.razor.cs:Cart.Total", "Cart.razor.cs:Cart.Total -> Cart.razor:Redraw"]
    assert edges(files, Predicate.IMPORTS) == ["Home.razor -> Cart.razor"]


def test_a_page_knows_its_model_and_the_namespace_of_its_folder():
    page = "@model Ledger\n@functions { int Twice() => Model.Dues() * 2; }"
    assert calls(CLUB | {"Books/Index.cshtml": page}) == ["Books/Index.cshtml:Twice -> Ledger.cs:Ledger.Dues"]
