"""Code that is written like a route, a request or an event's use, and is not that one."""

from tests.frameworks.test_prefixes import SERVER
from tests.support.wiring import may_run, routes, runs


def test_a_request_with_a_body_is_no_route():
    files = {
        "web.ts": 'class Lamp {}\nexport const save = (lamp: Lamp) => backend.put("/lamps", lamp)',
        "c.go": 'package c\ntype Lamp struct{}\nfunc save(c *C, lamp *Lamp) { c.Post("/lamps", "text/json", lamp) }',
        "Remote.java": '@RegisterRestClient @Path("/lamps") interface Remote { @GET void all(); }',
    }
    assert routes(files) == []


def test_a_mock_of_a_server_neither_has_routes_nor_requests_them():
    files = {
        "app.js": SERVER,
        "mocks.js": 'import { rest } from "msw"\nexport const all = [rest.get("/lamps", () => {})]',
        "test_a.py": 'def test_a(requests_mock): requests_mock.get("/lamps", json=[])',
    }
    assert routes(files) == routes({"app.js": SERVER})
    assert runs(files) == may_run(files) == []


def test_a_route_for_every_path_proves_no_request():
    files = {"app.py": '@app.route("/<path:rest>")\ndef page(rest): ...\ndef read(store): store.get("/config/size")'}
    assert (runs(files), may_run(files)) == ([], ["app.py:read -> app.py:page"])


def test_a_view_set_has_only_the_routes_of_its_actions():
    urls = """
        from rest_framework import mixins, routers, viewsets
        class Lamps(viewsets.ReadOnlyModelViewSet): ...
        class Fans(mixins.CreateModelMixin, viewsets.GenericViewSet): ...
        router = routers.DefaultRouter()
        router.register("lamps", Lamps)
        router.register("fans", Fans)
    """
    found = [each.partition(" ->")[0] for each in routes({"urls.py": urls})]
    assert found == ["GET /lamps/", "GET /lamps/{pk}/", "POST /fans/"]


def test_a_signal_runs_the_receivers_of_its_sender():
    signals = """
        from django.db.models.signals import post_save
        from django.dispatch import Signal, receiver
        class Lamp: ...
        class Fan: ...
        sold = Signal()
        @receiver(sold)
        def any_sold(): ...
        @receiver(sold, sender=Fan)
        def fan_sold(): ...
        @receiver(post_save, sender=Lamp)
        def lamp_saved(): ...
        def sell_lamp(): sold.send(sender=Lamp)
        def sell(kind): sold.send(sender=kind)
        def save_lamp(lamp: Lamp): lamp.save()
        def save_any(thing): thing.save()
        def save_fan(fan: Fan): fan.save()
    """
    assert runs({"s.py": signals}) == [
        "s.py:save_lamp -> s.py:lamp_saved",
        "s.py:sell -> s.py:any_sold",
        "s.py:sell_lamp -> s.py:any_sold",
    ]
    assert may_run({"s.py": signals}) == ["s.py:sell -> s.py:fan_sold"]


def test_a_command_in_a_group_is_not_its_namesake_outside():
    files = {
        "cli.py": """
            import typer
            app = typer.Typer()
            lamps = typer.Typer()
            app.add_typer(lamps, name="lamps")
            @app.command()
            def add(): ...
            @lamps.command("add")
            def add_lamp(): ...
        """,
        "test_cli.py": 'def test_add(): runner.invoke(app, ["lamps", "add"])',
    }
    assert runs(files) == ["test_cli.py:test_add -> cli.py:add_lamp"]


def test_the_string_of_a_rest_controller_is_no_template():
    files = {
        "AController.java": '@RestController class AController { @GetMapping("/a") String a() { return "ok"; } }',
        "templates/ok.html": '<p th:text="${a}"></p>',
    }
    assert runs(files) == []


def test_a_map_or_a_path_of_a_file_makes_no_request():
    files = {
        "app.py": "@app.get('/lamps')\ndef lamps(): ...",
        "use.py": "def f():\n    seen = {}\n    seen.get('/lamps')",
        "use.js": "function f() { const seen = new Map(); seen.get('/lamps') }",
        "Use.java": 'class Use { void f() { Paths.get("/lamps"); } }',
    }
    assert runs(files) + may_run(files) == []


def test_a_store_that_fills_a_struct_adds_no_route():
    store = 'package a\ntype Row struct{}\nfunc f(db DB) { var row Row; db.Get("/lamps/1", &row) }'
    assert routes({"a.go": store}) == []


def test_a_server_that_asks_for_a_path_of_its_own_may_mean_another_server():
    files = {
        "services/lamps/app.py": "@app.get('/health')\ndef health(): ...",
        "services/fans/app.py": "@app.get('/fans')\ndef fans(): ...",
        "services/lamps/clients.py": "def ask(): http.get(f'{OTHER}/health'); http.get(f'{FANS}/fans')",
    }
    assert runs(files) == ["services/lamps/clients.py:ask -> services/fans/app.py:fans"]
    assert may_run(files) == ["services/lamps/clients.py:ask -> services/lamps/app.py:health"]
