import pytest

from muniment.shared.links import Predicate
from tests.support.calls import calls, edges, read

FARE = "export function fare() {}"


def test_a_barrel_passes_names_on_under_any_name():
    files = {
        "kiosk.ts": "import {fare, half, round, zones} from './fares'\nfare(); half(); round(); zones.count()",
        "fares/index.ts": """
            export * from "./fare.js"
            export * as zones from "./zones"
            export { discount as half, default as round } from "./discount"
        """,
        "fares/fare.ts": FARE,
        "fares/zones.tsx": "const count = () => 3\nexport { count }",
        "fares/discount.ts": "export const discount = () => 1\nexport default function toTen() {}",
    }
    assert calls(files) == [
        "kiosk.ts -> fares/discount.ts:discount",
        "kiosk.ts -> fares/discount.ts:toTen",
        "kiosk.ts -> fares/fare.ts:fare",
        "kiosk.ts -> fares/zones.tsx:count",
    ]


def test_what_a_module_does_not_export_stays_in_it():
    files = {"a.ts": "export {}\nfunction fare() {}", "b.ts": "import {fare} from './a'\nfare()", "c.ts": "fare()"}
    assert calls(files) == []


def test_barrels_that_export_each_other_end():
    files = {"a.ts": "export * from './b'", "b.ts": "export * from './a'", "c.ts": "import {x} from './a'\nx()"}
    assert calls(files) == []


@pytest.mark.parametrize(
    ("specifier", "configs"),
    [
        ("#f", {"app/tsconfig.json": '{ // A comment.\n "compilerOptions": {"paths": {"#f": ["./src/fare.ts"],},}}'}),
        ("fare", {"app/jsconfig.json": '{"compilerOptions": {"baseUrl": "src"}}'}),
        (
            "x/fare",
            {
                "app/tsconfig.json": '{"extends": ["../tsconfig.base"]}',
                "tsconfig.base.json": '{"compilerOptions": {"paths": {"*": ["no/*"], "x/*": ["app/src/*"]}}}',
            },
        ),
        (
            "x/fare",
            {
                "app/tsconfig.json": '{"extends": "./tsconfig.json", "references": [{"path": "./tsconfig.app.json"}]}',
                "app/tsconfig.app.json": '{"compilerOptions": {"baseUrl": "src", "paths": {"x/*": ["*"]}}}',
            },
        ),
        ("#own/fare", {"app/package.json": '{"imports": {"#own/*": "./src/*.js"}}'}),
        ("$lib/../fare", {"app/package.json": "{}"}),
        ("@bus/app", {"app/package.json": '{"name": "@bus/app", "main": "dist/cjs/fare.js"}'}),
        (
            "bus/x",
            {"app/package.json": '{"name": "bus", "exports": {"./x": {"import": {"types": "./dist/fare.d.ts"}}}}'},
        ),
        ("bus/fare", {"app/package.json": '{"name": "bus", "exports": {"./*": "./src/*.ts"}}'}),
        ("..", {"app/package.json": '{"main": "src/fare"}'}),
    ],
)
def test_manifests_say_what_a_specifier_means(specifier, configs):
    files = {"app/bin/main.ts": f"import {{fare}} from '{specifier}'\nfare()", "app/src/fare.ts": FARE, **configs}
    assert calls(files) == ["app/bin/main.ts -> app/src/fare.ts:fare"]


def test_a_fixture_named_after_a_dependency_is_not_that_dependency():
    files = {
        "main.ts": "import {fare} from 'money'\nfare()",
        "test/money/package.json": '{"name": "money"}',
        "test/money/index.ts": FARE,
    }
    assert calls(files) == []


@pytest.mark.parametrize("name", ["tsconfig.json", "package.json"])
@pytest.mark.parametrize("text", ['{"compilerOptions": {', "[]"])
def test_a_broken_manifest_is_reported(name, text):
    assert read(name, text)[1].problems == ["not a valid manifest"]


def test_commonjs_exports_are_reached_through_require_and_import():
    files = {
        "shift.js": """
            const path = require("node:path")
            const { mix, proof: rest } = require("./dough")
            const oven = require("./oven")
            function bake() { mix(); rest(); oven.warm(); oven.vent(); path.join(); require("./dough").join() }
        """,
        "modern.mjs": "import oven, { vent } from './oven/index.js'\noven.warm(); vent()",
        "dough.js": "exports.mix = function () {}\nmodule.exports.proof = () => 1\nexports.join = () => exports.mix()",
        "oven/index.js": "function preheat() {}\nmodule.exports = { warm: preheat, vent() { this.warm() } }",
    }
    assert calls(files) == [
        "dough.js:join -> dough.js:mix",
        "modern.mjs -> oven/index.js:preheat",
        "modern.mjs -> oven/index.js:vent",
        "oven/index.js:vent -> oven/index.js:preheat",
        "shift.js:bake -> dough.js:join",
        "shift.js:bake -> dough.js:mix",
        "shift.js:bake -> dough.js:proof",
        "shift.js:bake -> oven/index.js:preheat",
        "shift.js:bake -> oven/index.js:vent",
    ]


def test_a_module_may_be_one_function_or_class():
    files = {
        "index.js": "module.exports = require('./app')",
        "app.js": "exports = module.exports = make\nfunction make() {}\nexports.Route = require('./route')",
        "route.js": "module.exports = class Route { get() {} }",
        "main.js": "const app = require('./')\napp()\nclass Mine extends app.Route {}\nnew Mine().get()",
    }
    assert calls(files) == ["main.js -> app.js:make", "main.js -> main.js:Mine", "main.js -> route.js:Route.get"]


def test_an_exported_function_does_not_hide_the_global_of_its_name():
    assert calls({"timers.js": "exports.setTimeout = () => setTimeout()"}) == []


def test_scripts_share_their_names_but_modules_see_only_declarations():
    files = {
        "util.js": "function pad() {}",
        "page.js": "pad()",
        "globals.d.ts": "declare function track(): void",
        "module.ts": "export {}\npad(); track()",
    }
    assert calls(files) == ["module.ts -> globals.d.ts:track", "page.js -> util.js:pad"]


def test_a_dynamic_import_and_one_for_its_effects_lead_to_their_files():
    files = {
        "main.ts": "import './setup'\nasync function go() { const {fare} = await import('./fare'); fare() }",
        "setup.js": "start()",
        "fare.ts": FARE,
    }
    assert calls(files) == ["main.ts:go -> fare.ts:fare"]
    assert edges(files, Predicate.IMPORTS) == ["main.ts -> setup.js", "main.ts:go -> fare.ts"]


def test_nuxt_imports_composables_and_components_by_itself():
    files = {
        "site/pages/a.vue": "<script setup>fare()</script><template><bus-stop /></template>",
        "site/components/BusStop.vue": "<template><p /></template>",
        "site/composables/fare.ts": FARE,
    }
    assert calls(files) == []
    files["site/package.json"] = '{"devDependencies": {"nuxt": "4"}}'
    assert calls(files) == ["site/pages/a.vue -> site/composables/fare.ts:fare"]
    assert edges(files, Predicate.IMPORTS) == ["site/pages/a.vue -> site/components/BusStop.vue"]


def files_called(files, specifier, importer="app.ts"):
    sources = {path: text or "export function f() {}" for path, text in files.items()}
    found = calls(sources | {importer: f'import {{ f }} from "{specifier}"; f()'})
    return [call.split(" -> ")[1].removesuffix(":f") for call in found]


PLATFORMS = dict.fromkeys(("b/index.ts", "b/index.ios.ts", "b/index.android.ts"))
SUFFIXES = {
    "tsconfig.json": '{"extends": "./tsconfig.base.json", "compilerOptions": {"paths": {"@b": ["./b"]}}}',
    "tsconfig.base.json": '{"compilerOptions": {"moduleSuffixes": [".android", ""]}}',
}


def test_module_suffixes_choose_a_platform_and_the_others_are_still_imported():
    assert files_called(PLATFORMS | SUFFIXES, "@b") == ["b/index.android.ts"]
    assert files_called(PLATFORMS | SUFFIXES, "./b/index.js") == ["b/index.android.ts"]
    assert files_called(PLATFORMS | SUFFIXES, "./b", "app.ios.ts") == ["b/index.ios.ts"]
    assert files_called(PLATFORMS, "./b") == ["b/index.ts"]
    files = dict.fromkeys(PLATFORMS, "export function f() {}") | SUFFIXES | {"app.ts": 'import { f } from "./b"'}
    assert {f"app.ts -> {path}:f" for path in PLATFORMS} <= set(edges(files, Predicate.IMPORTS))


def test_react_native_finds_a_module_that_only_platforms_have():
    files = {"package.json": '{"dependencies": {"react-native": "1"}}', "b.ios.js": None, "b.android.js": None}
    assert files_called(files, "./b") == ["b.ios.js"]


@pytest.mark.parametrize(
    ("configs", "built"),
    [
        ({"m/tsconfig.json": '{"compilerOptions": {"rootDir": "code", "outDir": "made/js"}}'}, "made/js/a.js"),
        ({"m/tsconfig.build.json": '{"compilerOptions": {"outDir": "dist"}, "include": ["code/**/*"]}'}, "dist/a.js"),
        ({"m/tsconfig.json": '{"compilerOptions": {"rootDir": ".", "declarationDir": "t"}}'}, "t/code/a.d.ts"),
        (
            {
                "m/tsconfig.json": '{"extends": "../tsconfig.json", "compilerOptions": {"rootDir": "code"}}',
                "tsconfig.json": '{"compilerOptions": {"outDir": "${configDir}/lib"}}',
            },
            "lib/a.js",
        ),
    ],
)
def test_a_built_file_leads_back_to_its_source(configs, built):
    files = configs | {"m/package.json": f'{{"name": "m", "main": "{built}"}}', "m/code/a.ts": None}
    assert files_called(files, "m") == files_called(files, f"./m/{built}") == ["m/code/a.ts"]


@pytest.mark.parametrize(
    ("configs", "specifier", "targets"),
    [
        ({"deno.jsonc": '{"imports": {"@/": "./lib/"} /* all */}'}, "@/a.ts", ["lib/a.ts"]),
        ({"deno.json": '{"imports": {"a": "./lib/a.ts"}}', "app/deno.json": "{}"}, "a", ["lib/a.ts"]),
        ({"deno.json": '{"imports": {"a": "./b.ts"}, "scopes": {"./app/": {"a": "./lib/a.ts"}}}'}, "a", ["lib/a.ts"]),
        (
            {"deno.json": '{"importMap": "lib/import_map.json"}', "lib/import_map.json": '{"imports": {"x/": "./"}}'},
            "x/a.ts",
            ["lib/a.ts"],
        ),
        ({"lib/deno.json": '{"name": "@we/lib", "exports": "./a.ts"}'}, "jsr:@we/lib@^1", ["lib/a.ts"]),
        ({"deno.json": '{"imports": {"a": "npm:a"}}', "lib/deno.json": '{"name": "a", "exports": "./a.ts"}'}, "a", []),
    ],
)
def test_deno_maps_a_specifier(configs, specifier, targets):
    assert files_called(configs | {"lib/a.ts": None, "b.ts": None}, specifier, "app/main.ts") == targets
