"""Prefixes that are written far from the routes and requests that they apply to."""

from tests.support.wiring import may_run, routes, runs

SERVER = """
    const app = require("express")()
    function list() {}
    function page() {}
    function add() {}
    app.get("/api/lamps", list)
    app.get("/lamps", page)
    app.post("/api/lamps", add)
"""
CLIENTS = {
    "server/app.js": SERVER,
    "web/api.js": """
        import axios from "axios"
        const api = axios.create({ baseURL: "/api" })
        export const other = axios.create({ baseURL: "https://api.github.com" })
        export default api
    """,
    "web/use.js": """
        import api, { other } from "./api"
        export const load = () => api.get("lamps")
        export const save = (lamp) => api.post("/lamps", lamp)
        export const far = () => other.get("/lamps")
    """,
}
SPRING = {
    "shop/src/main/resources/application.properties": "server.servlet.context-path=/shop\n",
    "shop/src/main/java/Lamps.java": '@RestController class Lamps { @GetMapping("/lamps") void all() {} }',
    "till/src/main/java/Till.java": """
        @RestController class Till { @GetMapping("/till") void open() {} }
        @FeignClient("shop") interface Shop { @GetMapping("/shop/lamps") void lamps(); }
    """,
    "shop/src/test/java/LampsTest.java": 'class LampsTest { @Test void lists() { mvc.perform(get("/lamps")); } }',
}


def test_a_request_lies_under_the_base_url_of_its_client():
    assert runs(CLIENTS) == ["web/use.js:load -> server/app.js:list", "web/use.js:save -> server/app.js:add"]
    assert may_run(CLIENTS) == []


def test_a_context_path_is_one_applications_and_its_tests_do_without_it():
    assert [each.partition(" ->")[0] for each in routes(SPRING)] == ["GET /shop/lamps", "GET /till"]
    callers = [each.partition(" ->")[0].rpartition(":")[2] for each in runs(SPRING) if each.endswith("Lamps.all")]
    assert callers == ["LampsTest.lists", "Shop.lamps"]


def test_nests_global_prefix():
    files = {
        "src/main.ts": 'function start(app) { app.setGlobalPrefix("api") }',
        "src/lamps/c.ts": '@Controller("lamps") class C { @Get() all() {} }',
    }
    assert routes(files) == ["GET /api/lamps -> src/lamps/c.ts:C.all"]


def test_a_koa_router_is_given_its_prefix_afterwards():
    app = """
        import Router from "@koa/router"
        const api = new Router({ prefix: "/api" })
        const lamps = new Router()
        function one() {}
        lamps.prefix("/lamps")
        lamps.get("lamp", "/:id", one)
        api.use(lamps.routes())
    """
    assert routes({"app.js": app}) == ["GET /api/lamps/{id} -> app.js:one"]


def test_aspnet_inherits_a_route_and_extends_a_group():
    program = """
        app.MapGroup("/fans").MapFans();
        static class Fans {
            public static void MapFans(this RouteGroupBuilder group) { group.MapGet("/all", All); }
            static int All() => 1;
        }
        [Route("api/[controller]")] abstract class Base : ControllerBase {}
        class LampsController : Base { [HttpPost] public void Add() {} }
    """
    assert routes({"P.cs": program}) == [
        "GET /fans/all -> P.cs:Fans.All",
        "POST /api/lamps -> P.cs:LampsController.Add",
    ]


def test_a_function_that_is_mounted_by_name():
    go = """
        package main
        func all() {}
        func lamps(r chi.Router) { r.Get("/all", all) }
        func main() { r := chi.NewRouter(); r.Route("/lamps", lamps) }
    """
    rust = """
        async fn all() {}
        fn fans(config: &mut ServiceConfig) { config.route("/all", web::post().to(all)); }
        fn main() { App::new().service(web::scope("/fans").configure(fans)); }
    """
    assert routes({"m.go": go, "src/main.rs": rust}) == [
        "GET /lamps/all -> m.go:all",
        "POST /fans/all -> src/main.rs:all",
    ]


def test_shallow_and_nested_resources():
    files = {
        "config/routes.rb": """
            namespace :shop do
              resources :rooms, shallow: true, only: [] do
                resources :lamps, only: [:index, :show]
              end
            end
        """,
        "app/controllers/shop/lamps_controller.rb": "class Shop::LampsController\n def index; end\n def show; end\nend",
        "routes/web.php": """<?php
            Route::apiResource('rooms.fans', FanController::class);
            Route::controller(FanController::class)->prefix('old')->group(function () { Route::get('/e', 'edit'); });
        """,
        "app/FanController.php": "<?php class FanController { function show() {} function edit() {} }",
    }
    assert [each.partition(" ->")[0] for each in routes(files)] == [
        "GET /old/e",
        "GET /rooms/{room}/fans/{id}",
        "GET /shop/lamps/{id}",
        "GET /shop/rooms/{room_id}/lamps",
    ]


def test_a_class_is_routed_under_its_namespace():
    app = """
        from flask_restx import Namespace
        lamps = Namespace("lamps")
        @lamps.route("/<id>")
        class Lamp:
            def delete(self): ...
    """
    assert "DELETE /lamps/{id} -> app.py:Lamp.delete" in routes({"app.py": app})


def test_routers_that_are_assigned_together_stay_apart():
    app = """
        app, lamps = FastAPI(), APIRouter()
        @lamps.get("/lamps")
        def all(): ...
        @app.get("/up")
        def up(): ...
        app.include_router(lamps, prefix="/v1")
    """
    assert routes({"app.py": app}) == ["GET /up -> app.py:up", "GET /v1/lamps -> app.py:all"]


def test_a_ring_of_mounts_is_gone_round_once():
    app = 'const a = Router()\nfunction all() {}\na.use("/v1", a)\na.get("/lamps", all)'
    assert routes({"app.js": app}) == ["GET /v1/lamps -> app.js:all"]


def test_the_block_of_a_resource_is_no_resource():
    files = {
        "config/routes.rb": "resources :lamps, :fans do\nend",
        "app/controllers/fans_controller.rb": "class FansController\n def index; end\nend",
        "spec/fans_spec.rb": 'get "/fans.rss"',
    }
    assert "spec/fans_spec.rb -> app/controllers/fans_controller.rb:FansController.index" in runs(files)


def test_a_list_of_urls_that_is_wrapped_twice_keeps_its_namespace():
    urls = """
        def lamps(): ...
        urlpatterns = [path("lamps", lamps, name="all")]
        urlpatterns = [path("", include((urlpatterns, "shop")))]
        if settings.BASE:
            urlpatterns = [path(settings.BASE, include(urlpatterns))]
    """
    files = {"urls.py": urls, "test_it.py": "def test_it(client): client.get(reverse('shop:all'))"}
    assert runs(files) == ["test_it.py:test_it -> urls.py:lamps"]
