from muniment.shared.links import Predicate
from tests.support.calls import edges
from tests.support.wiring import references, runs

SHOP = {
    "shop/models.py": """
        class Lamp:
            def label(self): ...
            def glow(self): ...
        class Fan:
            def label(self): ...
        class Room:
            lamps: list[Lamp]
    """,
    "shop/views.py": """
        from django.shortcuts import render
        from shop.models import Fan, Room
        def page(request, room: Room):
            context = {"room": room, "item": Fan()}
            return render(request, "shop/page.html", context)
    """,
    "shop/urls.py": "from shop import views\nurlpatterns = [path('p/', views.page, name='page')]",
    "shop/templatetags/lamps.py": """
        @register.filter
        def watts(value): ...
        @register.simple_tag(name="clock")
        def now(): ...
    """,
    "shop/templatetags/fans.py": "@register.filter\ndef watts(value): ...",
}
PAGE = "shop/templates/shop/page.html"


def test_a_view_runs_its_template_and_that_runs_what_it_includes_and_loads():
    page = "{% extends 'base.html' %}{% load lamps %}\n{{ item.size|watts }} {% clock %} {# {% include 'old.html' %} #}"
    files = SHOP | {
        PAGE: page,
        "templates/base.html": "",
        "templates/old.html": "",
        "fans/templates/fans/page.html": "",
    }
    assert runs(files) == [
        f"{PAGE} -> shop/templatetags/lamps.py:now",
        f"{PAGE} -> shop/templatetags/lamps.py:watts",
        f"{PAGE} -> templates/base.html",
        f"shop/views.py:page -> {PAGE}",
    ]


def test_a_template_reads_the_members_of_what_its_view_hands_over():
    page = "{{ item.label }} {% for each in room.lamps %}{{ each.glow }}{% endfor %} {{ 'room.label' }}"
    assert references(SHOP | {PAGE: page}, PAGE) == [
        f"{PAGE} -> shop/models.py:Fan.label",
        f"{PAGE} -> shop/models.py:Lamp.glow",
        f"{PAGE} -> shop/models.py:Room.lamps",
    ]


def test_a_value_that_no_view_is_seen_to_hand_over_is_guessed_by_its_name():
    files = SHOP | {"templates/row.html": "{{ lamp.label }}"}
    assert edges(files, Predicate.REFERENCES_UNCERTAIN) == ["templates/row.html -> shop/models.py:Lamp.label"]


def test_a_template_refers_to_routes_by_name_and_by_path():
    files = SHOP | {
        "templates/a.html": "{% url 'page' %}",
        "templates/b.html": '<a href="/p/">',
        "templates/c.j2": "{{ url_for('page') }}",
    }
    assert references(files, "templates/") == [
        f"templates/{name} -> shop/views.py:page" for name in ("a.html", "b.html", "c.j2")
    ]


def test_an_angular_template_uses_the_members_of_its_component_and_other_components():
    code = """
        export class Lamp { label() {} }
        @Component({ selector: "app-row", templateUrl: "./row.component.html" })
        export class Row { save() {} }
        @Component({ templateUrl: "./list.component.html" })
        export class List { lamps: Lamp[]; save() {} }
    """
    page = '<app-row *ngFor="let one of lamps" (click)="save()">{{ one?.label() }}</app-row>'
    files = {"a.ts": code, "list.component.html": page}
    assert runs(files) == ["a.ts:List -> list.component.html", "list.component.html -> a.ts:Row"]
    assert [edge.partition(":")[2] for edge in references(files, "html")] == ["Lamp.label", "List.lamps", "List.save"]
