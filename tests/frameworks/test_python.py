from muniment.shared.links import Predicate
from tests.support.calls import calls, edges, uncertain_calls
from tests.support.wiring import entry_points, may_run, references, registers, routes, runs

FASTAPI = {
    "config.py": "class Settings:\n    API: str = '/v1'\nsettings = Settings()",
    "lamps.py": """
        from fastapi import APIRouter
        router = APIRouter(prefix="/lamps")
        @router.post("/")
        def add(): ...
        @router.get("/{id}")
        def show(id): ...
        @router.get("/mine")
        def mine(): ...
    """,
    "app.py": """
        from fastapi import FastAPI
        import lamps
        from config import settings
        app = FastAPI()
        app.include_router(lamps.router, prefix=settings.API)
    """,
}
DJANGO = {
    "shop/__init__.py": "",
    "shop/urls.py": """
        from django.urls import include, path, re_path
        from shop import views
        lamp_urls = [path("dim/", views.dim, name="dim"), path("", views.LampView.as_view())]
        urlpatterns = [
            path("lamps/<int:id>/", include(lamp_urls)),
            path("fans/", include("fans.urls")),
            path("old/", include([re_path(r"^(?P<year>\\d+)/$", views.archive)])),
        ]
    """,
    "shop/views.py": """
        from django.views import View
        def dim(request, id): ...
        def archive(request, year): ...
        class LampView(View):
            def get(self, request): ...
            def post(self, request): ...
    """,
    "fans/__init__.py": "",
    "fans/urls.py": """
        from django.urls import path
        from fans.views import dim
        app_name = "fans"
        urlpatterns = [path("dim/", dim, name="dim")]
    """,
    "fans/views.py": "def dim(request): ...",
}
MODELS = {
    "models.py": """
        from django.db import models
        class Room(models.Model):
            name = models.CharField()
            def air(self): ...
        class Lamp(models.Model):
            watts = models.IntegerField()
            room = models.ForeignKey(Room)
            def dim(self): ...
            def delete(self): ...
        class Fan(models.Model):
            watts = models.IntegerField()
            def dim(self): ...
    """
}


def test_a_route_has_the_prefixes_of_its_router_and_of_its_mount():
    assert routes(FASTAPI) == [
        "GET /v1/lamps/mine -> lamps.py:mine",
        "GET /v1/lamps/{id} -> lamps.py:show",
        "POST /v1/lamps/ -> lamps.py:add",
    ]


def test_a_request_runs_the_route_that_fits_its_method_and_path():
    test = """
        from config import settings
        def test_add(client): client.post(f"{settings.API}/lamps/")
        def test_show(client, lamp):
            url = "/v1/lamps/" + str(lamp.id)
            client.get(url)
        def test_mine(client): client.request("GET", "/v1/lamps/mine?all=1")
        def test_wrong_method(client): client.delete("/v1/lamps/3")
        def test_elsewhere(client): client.get("https://api.other.io/v1/lamps/3")
    """
    assert runs(FASTAPI | {"test_app.py": test}) == [
        "test_app.py:test_add -> lamps.py:add",
        "test_app.py:test_mine -> lamps.py:mine",
        "test_app.py:test_show -> lamps.py:show",
    ]


def test_a_path_that_is_only_listed_or_only_partly_known_is_a_guess():
    test = """
        def test_listed(check): check(["/v1/lamps/mine"])
        def test_under_a_base(client): client.get("/lamps/3")
        def test_compared(reply): assert_location(reply, "/v1/lamps/mine")
    """
    files = FASTAPI | {"test_app.py": test}
    assert runs(files) == []
    assert may_run(files) == [
        "test_app.py:test_listed -> lamps.py:mine",
        "test_app.py:test_under_a_base -> lamps.py:show",
    ]


def test_an_application_that_a_test_builds_serves_only_that_file():
    own = "from fastapi import FastAPI\napp = FastAPI()\n@app.get('/v1/lamps/mine')\ndef fake(): ...\n"
    request = "def test_it(client): client.get('/v1/lamps/mine')"
    files = FASTAPI | {"tests/test_a.py": own + request, "tests/test_b.py": request}
    assert runs(files) == [
        "tests/test_a.py:test_it -> tests/test_a.py:fake",
        "tests/test_b.py:test_it -> lamps.py:mine",
    ]


def test_flask_lets_a_registration_replace_the_prefix_of_a_blueprint():
    app = """
        from flask import Blueprint, Flask, url_for
        lamps = Blueprint("lamps", __name__, url_prefix="/unused")
        fans = Blueprint("fans", __name__, url_prefix="/fans")
        @lamps.route("/<int:id>", methods=["PUT", "POST"])
        def dim(id): ...
        @fans.route("/")
        def index(): return url_for("lamps.dim", id=1)
        def create():
            app = Flask(__name__)
            app.register_blueprint(lamps, url_prefix="/lamps")
            app.register_blueprint(fans)
    """
    files = {"app.py": app}
    assert routes(files) == [
        "GET /fans/ -> app.py:index",
        "POST /lamps/{id} -> app.py:dim",
        "PUT /lamps/{id} -> app.py:dim",
    ]
    assert "app.py:index -> app.py:dim" in references(files)


def test_django_includes_lists_and_modules():
    assert routes(DJANGO) == [
        "ANY /fans/dim/ -> fans/views.py:dim",
        "ANY /lamps/{id}/ -> shop/views.py:LampView",
        "ANY /lamps/{id}/dim/ -> shop/views.py:dim",
        "ANY /old/{year}/ -> shop/views.py:archive",
        "GET /lamps/{id}/ -> shop/views.py:LampView.get",
        "POST /lamps/{id}/ -> shop/views.py:LampView.post",
    ]


def test_a_url_list_registers_its_views_and_does_not_run_them():
    assert "shop/urls.py:lamp_urls -> shop/views.py:dim" in set(registers(DJANGO)) - set(references(DJANGO))


def test_a_django_test_finds_its_url_by_name_or_in_its_set_up():
    test = """
        from django.urls import reverse
        class Lamps(TestCase):
            def setUp(self): self.url = f"/lamps/{self.lamp.id}/"
            def test_shown(self): self.client.get(self.url)
            def test_dimmed(self): self.client.post(self.url + "dim/")
            def test_fan(self): self.client.post(reverse("fans:dim"))
    """
    assert runs(DJANGO | {"shop/tests.py": test}) == [
        "shop/tests.py:Lamps.test_dimmed -> shop/views.py:dim",
        "shop/tests.py:Lamps.test_fan -> fans/views.py:dim",
        "shop/tests.py:Lamps.test_shown -> shop/views.py:LampView",
        "shop/tests.py:Lamps.test_shown -> shop/views.py:LampView.get",
    ]


def test_a_rest_framework_router_gives_a_view_set_its_routes():
    urls = """
        from django.urls import include, path
        from rest_framework import routers, viewsets
        from rest_framework.decorators import action
        class Lamps(viewsets.ViewSet):
            def list(self, request): ...
            @action(detail=True, methods=["post"])
            def dim(self, request, pk): ...
        router = routers.DefaultRouter()
        router.register("lamps", Lamps, basename="lamp")
        urlpatterns = [path("api/", include(router.urls))]
    """
    of_methods = [route for route in routes({"urls.py": urls}) if "Lamps." in route]
    assert of_methods == ["GET /api/lamps/ -> urls.py:Lamps.list", "POST /api/lamps/{pk}/dim/ -> urls.py:Lamps.dim"]
    test = "def test_dim(client): client.post(reverse('lamp-dim', args=[1]))"
    assert "tests.py:test_dim -> urls.py:Lamps.dim" in runs({"urls.py": urls, "tests.py": test})


def test_settings_and_dotted_paths_lead_to_their_definitions():
    files = {
        "shop/__init__.py": "",
        "shop/settings.py": "OPEN = True\nSENDER = 'shop.senders.Pigeon'\nPAGE = 'index.html'",
        "shop/senders.py": "class Pigeon: ...",
        "shop/views.py": "from django.conf import settings\ndef door(): return settings.OPEN",
        "shop/other.py": "def door(settings): return settings.OPEN",
    }
    assert references(files) == ["shop/views.py:door -> shop/settings.py:OPEN"]
    assert registers(files) == ["shop/settings.py:SENDER -> shop/senders.py:Pigeon"]


def test_a_signal_runs_its_own_receivers():
    code = """
        from django.dispatch import Signal, receiver
        sold = Signal()
        returned = Signal()
        @receiver(sold)
        def count(**_): ...
        def restock(**_): ...
        returned.connect(restock)
        def sell(): sold.send(None)
        def take_back(): returned.send_robust(None)
    """
    assert runs({"a.py": code}) == ["a.py:sell -> a.py:count", "a.py:take_back -> a.py:restock"]


def test_a_task_is_reached_by_its_name_and_by_delay():
    files = {
        "src/shop/tasks.py": "@app.task(name='lamps.charge')\ndef charge(): ...\n@app.task\ndef sweep(): ...",
        "src/shop/orders.py": """
            from shop.tasks import charge
            def sell(): charge.delay()
            def wake(app): app.send_task("shop.tasks.sweep")
        """,
    }
    assert entry_points(files, "task") == [
        "lamps.charge -> src/shop/tasks.py:charge",
        "shop.tasks.sweep -> src/shop/tasks.py:sweep",
    ]
    assert calls(files) == ["src/shop/orders.py:sell -> src/shop/tasks.py:charge"]
    assert runs(files) == ["src/shop/orders.py:wake -> src/shop/tasks.py:sweep"]


def test_a_runner_runs_the_command_that_its_words_select():
    files = {
        "ctl.py": """
            import click
            @click.group()
            def cli(): ...
            @cli.group()
            def lamps(): ...
            @lamps.command()
            def dim_all(): ...
            @cli.command("dim-all")
            def everything(): ...
        """,
        "shop/management/commands/sweep.py": "class Command(Base):\n    def handle(self): ...",
        "test_ctl.py": """
            from ctl import cli, dim_all
            def test_one(runner): runner.invoke(dim_all, ["dim-all"])
            def test_lamps(runner, more): runner.invoke(cli, ["--quiet", "lamps", "dim-all"] + more)
            def test_all(runner):
                words = ["dim-all", "lamps"]
                runner.invoke(cli, words)
            def test_sweep(): call_command("sweep")
        """,
    }
    assert runs(files) == [
        "test_ctl.py:test_all -> ctl.py:everything",
        "test_ctl.py:test_lamps -> ctl.py:dim_all",
        "test_ctl.py:test_one -> ctl.py:dim_all",
        "test_ctl.py:test_sweep -> shop/management/commands/sweep.py:Command",
        "test_ctl.py:test_sweep -> shop/management/commands/sweep.py:Command.handle",
    ]


def test_what_a_finder_hands_back_is_an_instance_of_the_model():
    code = """
        from django.shortcuts import get_object_or_404
        from sqlalchemy import select
        from sqlalchemy.orm import Session
        from models import Fan, Lamp
        def a(): get_object_or_404(Lamp, pk=1).dim()
        def b(): Fan.objects.filter(pk=1).first().dim()
        def c(session: Session): session.execute(select(Fan)).scalar_one().dim()
        def d():
            for lamp in Lamp.objects.all(): lamp.room.air()
    """
    assert calls(MODELS | {"use.py": code}) == [
        "use.py:a -> models.py:Lamp.dim",
        "use.py:b -> models.py:Fan.dim",
        "use.py:c -> models.py:Fan.dim",
        "use.py:d -> models.py:Room.air",
    ]


def test_what_any_other_dependency_hands_back_is_a_guess():
    code = """
        from baker import make
        from models import Lamp
        def a(): make(Lamp).dim()
        def b(): Lamp.objects.filter(pk=1).delete()
        def c(): return make(Lamp).watts
    """
    files = MODELS | {"use.py": code}
    assert calls(files) == []
    assert uncertain_calls(files) == ["use.py:a -> models.py:Lamp.dim", "use.py:b -> models.py:Lamp.delete"]
    assert edges(files, Predicate.REFERENCES_UNCERTAIN) == ["use.py:c -> models.py:Lamp.watts"]


def test_keywords_use_the_fields_of_a_model_but_not_of_a_class_with_a_constructor():
    code = """
        from models import Fan, Lamp
        class Bulb:
            watts = 0
            def __init__(self, watts): ...
        def a(): Fan(watts=1), Bulb(watts=1)
        def b(): Lamp.objects.filter(watts__gt=1, room__name="hall")
    """
    fields = [
        edge for edge in references(MODELS | {"use.py": code}, "use.py") if edge.endswith(("watts", "room", "name"))
    ]
    assert fields == [
        "use.py:a -> models.py:Fan.watts",
        "use.py:b -> models.py:Lamp.room",
        "use.py:b -> models.py:Lamp.watts",
        "use.py:b -> models.py:Room.name",
    ]


def test_a_dependency_reaches_what_it_decorates_and_what_derives_from_it():
    code = """
        import enum, functools, plugins
        def logged(function): return function
        @plugins.hook
        def on_start(): ...
        @logged
        @functools.cache
        def plain(): ...
        class Exporter(plugins.Exporter): ...
        class Colour(enum.Enum): ...
    """
    assert entry_points({"a.py": code}, "decorator") == ["@plugins.hook -> a.py:on_start"]
    assert entry_points({"a.py": code}, "base class") == ["Exporter -> a.py:Exporter"]


def test_a_function_may_build_the_url():
    test = """
        def lamp_url(lamp): return f"/v1/lamps/{lamp}"
        def test_show(client): client.get(lamp_url(3))
    """
    assert runs(FASTAPI | {"test_app.py": test}) == ["test_app.py:test_show -> lamps.py:show"]


def test_every_request_runs_the_middleware():
    files = DJANGO | {
        "shop/settings.py": "MIDDLEWARE = ['django.x.Y', 'shop.guards.Guard']",
        "shop/guards.py": "class Guard:\n    def __call__(self): ...",
        "shop/tests.py": "def test_fan(client): client.get('/fans/dim/')",
    }
    assert "shop/tests.py:test_fan -> shop/guards.py:Guard.__call__" in runs(files)


def test_a_request_is_not_also_guessed_to_be_a_method_of_its_name():
    files = FASTAPI | {
        "mail.py": "class Mailer:\n    def post(self): ...",
        "test_app.py": "def test_add(client, number): client.post(f'/v{number}/lamps/')",
    }
    assert runs(files) + may_run(files) == ["test_app.py:test_add -> lamps.py:add"]
    assert uncertain_calls(files) == []


def test_an_object_may_run_what_its_decorator_was_given():
    code = "auth = Auth()\n@auth.verify\ndef check(): ...\napp = Flask()\n@app.route('/')\ndef index(): ..."
    assert may_run({"a.py": code}) == ["a.py:auth -> a.py:check"]


def test_a_setting_is_read_under_any_name():
    files = {"settings.py": "SIZE = 3", "use.py": "from django.conf import settings as own\ndef size(): own.SIZE"}
    assert references(files) == ["use.py:size -> settings.py:SIZE"]


def test_middleware_may_be_added_in_steps():
    settings = """
        MIDDLEWARE = ["mw.A"] + BASE
        MIDDLEWARE += ["mw.B"]
        MIDDLEWARE.insert(0, "mw.C")
        OLD_MIDDLEWARE += ["mw.D"]
    """
    files = {"settings.py": settings, "mw.py": "".join(f"class {name}: ...\n" for name in "ABCD")}
    assert entry_points(files, "middleware") == [f"every request -> mw.py:{name}" for name in "ABC"]


def test_a_request_runs_only_the_actions_of_a_generic_view_that_are_for_its_method():
    files = {
        "urls.py": """
            from rest_framework import generics, viewsets
            class Lamps(generics.ListCreateAPIView):
                def list(self): ...
                def perform_create(self): ...
            class Fans(viewsets.ViewSet):
                def list(self): ...
                def spin(self): ...
            urlpatterns = [path("lamps/", Lamps.as_view()), path("fans/", Fans.as_view({"post": "spin"}))]
        """,
        "test_it.py": "def test_it(client): client.post('/lamps/'); client.post('/fans/')",
    }
    assert [edge.rpartition(":")[2] for edge in runs(files)] == ["Fans", "Fans.spin", "Lamps", "Lamps.perform_create"]


def test_a_hook_of_a_blueprint_is_no_middleware_of_the_application():
    app = """
        from flask import Blueprint
        lamps = Blueprint("lamps", __name__)
        @lamps.before_request
        def own(): ...
        @lamps.before_app_request
        def everywhere(): ...
    """
    assert entry_points({"app.py": app}, "middleware") == ["every request -> app.py:everywhere"]
