"""After any edit, relinking only the files whose lookups changed gives what linking afresh does."""

import random
from textwrap import dedent

import pytest

from muniment.ingest.code.wiring.providers import Providers
from tests.frameworks.test_configuration import BUS, COMPOSE
from tests.frameworks.test_javascript import EXPRESS
from tests.frameworks.test_prefixes import CLIENTS, SPRING
from tests.frameworks.test_python import DJANGO, FASTAPI, MODELS
from tests.frameworks.test_rails_and_laravel import RAILS
from tests.frameworks.test_templates import PAGE, SHOP
from tests.support.relinking import Project

USERS = {
    "tests/test_all.py": """
        import os
        from config import settings
        from models import Lamp
        def test_a(client): client.post(f"{settings.API}/lamps/")
        def test_b(client): client.post(reverse("fans:dim"))
        def test_c(client): client.get("/lamps/3/dim/")
        def test_d(bus): bus.publish("sold", os.getenv("PORT"))
        def test_e(): Lamp.objects.get(room__name=1).dim()
    """,
    "listen.py": "def count(): ...\nbus.subscribe('sold', count)",
    "web.js": "export const dim = () => fetch('/v1/lamps/3', { method: 'POST' })",
    "bus.muniment.toml": BUS,
    "compose.yaml": COMPOSE,
    PAGE: "{% load lamps %}\n{% include 'row.html' %}\n{{ item.label|watts }}\n{% url 'page' %}",
    "templates/row.html": "{{ room.lamps }}\n{{ lamp.glow }}",
}
RAILS_USERS = {
    "spec/fans_spec.rb": "it('edits') { get edit_admin_fan_path(1) }",
    "spec/lamps_spec.rb": "it('dims') { post '/lamps/1/dim' }",
    "spec/lit_spec.rb": "it('is lit') { get '/lit' }",
}
FILES = {path: dedent(text) for path, text in (SHOP | FASTAPI | DJANGO | MODELS | EXPRESS | USERS).items()}
FILES["site/views.py"] = dedent(SHOP["shop/views.py"])
FILES |= {path: dedent(text) for path, text in (CLIENTS | SPRING | RAILS | RAILS_USERS).items()}


def edited(text, chance):
    lines = text.split("\n")
    line = chance.randrange(len(lines))
    lines[line] = chance.choice(["", lines[line].replace("/", "/x", 1), lines[line].replace("a", "e", 1)])
    return chance.choice([None, text, text, "\n".join(lines), "\n".join(lines)])


@pytest.mark.parametrize("seed", range(6))
def test_relinking_what_asked_gives_the_links_of_a_clean_build(seed):
    chance, project = random.Random(seed), Project(FILES)
    for step, path in enumerate(chance.choices(list(FILES), k=40)):
        if seed % 2 and step % 9 == 0:
            project.restart_as_large()
        project.save(path, edited(FILES[path], chance))
        assert step % 4 or project.is_like_a_clean_build()


def test_a_new_route_relinks_only_the_files_that_may_request_it():
    project = Project(RAILS | RAILS_USERS)
    routes = dedent(RAILS["config/routes.rb"]).replace(
        "  resources :lamps", '  get "/lit" => "lamps#lit"\n  resources :lamps'
    )
    assert project.save("config/routes.rb", routes) == ["spec/lit_spec.rb", "config/routes.rb"]
    assert project.is_like_a_clean_build()


def test_a_changed_mount_reaches_the_users_of_the_names_below_it():
    project = Project(
        {
            "urls.py": "urlpatterns = [path('a/', include('shop.urls'))]",
            "shop/urls.py": "def lamp(): ...\ndef fan(): ...\nurlpatterns = [path('lamp/', lamp, name='lamp')]",
            "other/urls.py": "def moved(): ...\nurlpatterns = [path(reverse('lamp') + 'moved/', moved)]",
            "tests/test_moved.py": "def test_it(client): client.get('/b/lamp/moved/')",
            "tests/test_other.py": "def test_it(client): client.get('/other/')",
        }
    )
    linked = project.save("urls.py", "urlpatterns = [path('b/', include('shop.urls'))]")
    assert "tests/test_moved.py" in linked
    assert "tests/test_other.py" not in linked
    assert project.is_like_a_clean_build()


def test_the_table_of_routes_outlasts_a_change_that_it_does_not_rest_on(monkeypatch):
    project, collected = Project(RAILS | RAILS_USERS), []
    provided_by = Providers.provided_by
    monkeypatch.setattr(Providers, "provided_by", lambda *both: collected.append(both) or provided_by(*both))
    project.save("spec/lit_spec.rb", RAILS_USERS["spec/lit_spec.rb"] + "\nit('is new') { get '/lamps' }")
    assert not collected
    assert project.is_like_a_clean_build()
