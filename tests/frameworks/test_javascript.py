import pytest

from tests.support.calls import calls
from tests.support.wiring import may_run, references, routes, runs

EXPRESS = {
    "app.js": """
        const express = require("express")
        const app = express()
        app.use("/v1", require("./api"))
        module.exports = app
    """,
    "api.js": """
        const lamps = require("./lamps")
        const router = require("express").Router()
        router.use("/lamps", lamps)
        module.exports = router
    """,
    "lamps.js": """
        const router = require("express").Router()
        function signedIn() {}
        function dim() {}
        function find() {}
        function drop() {}
        router.post("/:id", signedIn, dim)
        router.get("/:id", (request, response) => { find() })
        router.route("/old").delete(drop)
        module.exports = router
    """,
}


def test_express_routers_nest_and_a_handler_without_a_name_is_a_symbol():
    assert routes(EXPRESS) == [
        "DELETE /v1/lamps/old -> lamps.js:drop",
        "GET /v1/lamps/{id} -> lamps.js:get /:id",
        "POST /v1/lamps/{id} -> lamps.js:dim",
        "POST /v1/lamps/{id} -> lamps.js:signedIn",
    ]
    assert calls(EXPRESS) == ["lamps.js:get /:id -> lamps.js:find"]


def test_tests_and_front_ends_request_routes():
    clients = {
        "app.test.js": 'it("shows", async () => { await request(app).get("/v1/lamps/3").expect(200) })',
        "web.ts": """
            const PATHS = { old: "/v1/lamps/old" }
            export function dim(id: number) { return fetch(`${process.env.API}/v1/lamps/${id}`, { method: "POST" }) }
            export function drop(options: object) { return axios.delete(PATHS.old, options) }
        """,
    }
    assert runs(EXPRESS | clients) == [
        "app.test.js:shows -> lamps.js:get /:id",
        "web.ts:dim -> lamps.js:dim",
        "web.ts:dim -> lamps.js:signedIn",
        "web.ts:drop -> lamps.js:drop",
    ]


def test_hono_chains_and_fastify_plugins_carry_their_prefixes():
    files = {
        "hono.ts": """
            import { Hono } from "hono"
            const list = () => 1, add = () => 2
            const lamps = new Hono().get("/", list).post("/", add)
            const app = new Hono().basePath("/api")
            app.route("/lamps", lamps)
        """,
        "fastify.ts": """
            import Fastify from "fastify"
            function spin() {}
            async function fans(server) { server.route({ method: ["PUT"], url: "/:id", handler: spin }) }
            Fastify().register(fans, { prefix: "/fans" })
        """,
    }
    assert routes(files) == [
        "GET /api/lamps/ -> hono.ts:list",
        "POST /api/lamps/ -> hono.ts:add",
        "PUT /fans/{id} -> fastify.ts:spin",
    ]


def test_next_routes_follow_from_their_files():
    files = {
        "src/app/(shop)/api/lamps/[id]/route.ts": "export async function POST() {}\nfunction helper() {}",
        "src/app/lamps/page.tsx": "export default function Lamps() { return null }",
        "pages/api/fans/index.ts": "export default function handler() {}",
    }
    assert routes(files) == [
        "ANY /api/fans -> pages/api/fans/index.ts:handler",
        "GET /lamps -> src/app/lamps/page.tsx:Lamps",
        "POST /api/lamps/{id} -> src/app/(shop)/api/lamps/[id]/route.ts:POST",
    ]


def test_a_nest_route_has_the_prefixes_of_its_controller_and_its_module():
    code = """
        import { Controller, Get, Module, UseGuards } from "@nestjs/common"
        const API = "/api"
        class Guard { canActivate() {} }
        @Controller("lamps")
        class Lamps {
          @UseGuards(Guard)
          @Get(":id")
          show() {}
        }
        @Module({ controllers: [Lamps] })
        export class LampModule {}
        const mounted = [{ path: API, module: LampModule }]
    """
    assert routes({"a.ts": code}) == ["GET /api/lamps/{id} -> a.ts:Lamps.show"]
    assert runs({"a.ts": code}) == ["a.ts:Lamps.show -> a.ts:Guard.canActivate"]


def test_a_token_injects_the_class_that_is_provided_for_it():
    code = """
        import { Inject } from "@nestjs/common"
        export const FAST = Symbol("fast")
        interface Store { put(): void }
        class Memory implements Store { put() {} }
        class Disk implements Store { put() {} }
        const providers = [{ provide: FAST, useClass: Memory }, { provide: "SLOW", useClass: Disk }]
        class Lamps {
          constructor(@Inject(FAST) private fast: Store, @Inject("SLOW") private slow: Store) {}
          cache() { this.fast.put() }
          keep() { this.slow.put() }
        }
    """
    assert calls({"a.ts": code}) == ["a.ts:Lamps.cache -> a.ts:Memory.put", "a.ts:Lamps.keep -> a.ts:Disk.put"]


def test_a_dotted_key_reads_the_fields_of_a_typed_configuration():
    code = """
        import { ConfigService } from "@nestjs/config"
        export type Mail = { host: string }
        export type Sms = { host: string }
        export type All = { mail: Mail; sms: Sms }
        export function relay(config: ConfigService<All>) { return config.get("mail.host") }
    """
    assert references({"a.ts": code}, "relay") == [
        "a.ts:relay -> a.ts:All",
        "a.ts:relay -> a.ts:All.mail",
        "a.ts:relay -> a.ts:Mail.host",
    ]


def test_an_event_runs_the_listeners_of_its_name_on_its_emitter():
    code = """
        import { EventEmitter } from "node:events"
        const shop = new EventEmitter(), kitchen = new EventEmitter()
        function order() {}
        function air() {}
        shop.on("burnt", order)
        kitchen.on("burnt", air)
        export function burn() { shop.emit("burnt") }
        export function sell() { shop.emit("sold") }
        export function anywhere(bus) { bus.emit("burnt") }
    """
    assert runs({"a.js": code}) == ["a.js:burn -> a.js:order"]
    assert may_run({"a.js": code}) == ["a.js:anywhere -> a.js:air", "a.js:anywhere -> a.js:order"]


def test_locals_of_one_name_are_different_routers():
    code = """
        function list() {}
        function spin() {}
        export function build(app) {
          { const part = new Hono(); part.get("/", list); app.route("/lamps", part) }
          { const part = new Hono(); part.get("/", spin); app.route("/fans", part) }
        }
    """
    assert routes({"a.js": code}) == ["GET /fans/ -> a.js:spin", "GET /lamps/ -> a.js:list"]


def test_routers_that_all_mount_each_other_are_still_linked():
    names = [f"r{number}" for number in range(12)]
    code = "function show() {}\n" + "".join(f"const {name} = Router()\n" for name in names)
    code += "".join(f"{one}.use({other})\n" for one in names for other in names)
    assert routes({"a.js": f"{code}r0.get('/x', show)"}) == ["GET /x -> a.js:show"]


def test_a_mount_in_a_test_adds_no_route_to_the_application():
    test = 'const app = express()\napp.use("/probe", require("./lamps"))\nit("runs", () => {})'
    assert routes(EXPRESS | {"lamps.test.js": test}) == routes(EXPRESS)


def test_the_handlers_of_a_next_route_are_what_its_file_exports():
    route = "function handle() {}\nfunction DELETE() {}\nexport { handle as GET, handle as POST }"
    assert routes({"app/lamps/route.ts": route}) == [
        "GET /lamps -> app/lamps/route.ts:handle",
        "POST /lamps -> app/lamps/route.ts:handle",
    ]


@pytest.mark.parametrize(
    "request_",
    [
        "axios.create({ baseURL: '/api' }).post('/lamps')",
        "axios\n.create({ baseURL: '/api' })\n.post('/lamps', {})",
        "axios.post('/lamps', {}, { baseURL: '/api' })",
        "fetch('/api/lamps', options)",
    ],
)
def test_a_request_may_have_its_base_url_in_place_and_its_method_elsewhere(request_):
    files = {"app/api/lamps/route.ts": "export function POST() {}", "web.ts": f"import axios from 'axios';\n{request_}"}
    assert runs(files) == ["web.ts -> app/api/lamps/route.ts:POST"]


def test_an_angular_component_may_hold_its_template():
    component = """
        @Component({ template: `<i *ngFor="let lamp of lamps" (click)="dim()">
            {{ lamp.name | shout }}</i>` })
        class Room { lamps: Lamp[]; dim() {}; idle() {} }
        class Lamp { name = '' }
        @Pipe({ name: 'shout' }) class Shout {}
    """
    files = {"a.ts": component}
    read = [edge.rpartition(":")[2] for edge in references(files) if edge.startswith("a.ts:Room ->")]
    assert read == ["Lamp.name", "Room.dim", "Room.lamps"]
    assert runs(files) == ["a.ts:Room -> a.ts:Shout"]
