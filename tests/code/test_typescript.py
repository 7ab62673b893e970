import pytest

from muniment.shared.links import Predicate
from tests.support.calls import calls, edges, link, read, symbols, uncertain_calls

SHAPES = """
    export interface Shape { area(): number }
    export class Square implements Shape { area() { return 1 } grow(): this { return this } }
    export class Box<T> { constructor(readonly item: T) {} open(): T { return this.item } }
    export function each(visit: (square: Square) => void) {}
    export function draw(options: { done?: (square: Square) => void }) {}
    export function isSquare(shape: unknown): shape is Square { return true }
    export async function load() { return new Square() }
    export type Maybe<T> = T | undefined
"""


@pytest.mark.parametrize(
    "code",
    [
        "(s: Square) => s.grow()",
        "(s?: Readonly<Maybe<Square>>) => s!.grow()",
        "({ s }: { s: Square }) => s.grow()",
        "(all: Square[]) => all.filter((s) => s).map((s) => s.grow())",
        "(all: Map<string, Square>) => { for (const [, s] of all) s.grow() }",
        "(all: Record<string, Square>) => all['a' + 1].grow()",
        "(s: unknown) => (s as Square).grow()",
        "(s: Shape) => { if (!(s instanceof Square)) return; s.grow() }",
        "(o: { s: Shape }) => o.s instanceof Square && o.s.grow()",
        "(s: unknown) => isSquare(s) ? s.grow() : 0",
        "<T extends Square>(s: T) => s.grow()",
        "(s: Awaited<ReturnType<typeof load>>) => s.grow()",
        "(s: Box<Square>['item']) => s.grow()",
        "async () => (await load()).grow()",
        "() => load().then((s) => s.grow())",
        "() => new Box(new Square()).open().grow()",
        "() => each((s) => s.grow())",
        "() => draw({ done: (s) => s.grow() })",
        "() => { each(() => { s.grow() }); const s = new Square() }",
        "() => { let s; if (1) { s = new Square() } s.grow() }",
    ],
)
def test_a_receiver_is_typed(code):
    imports = "import { Shape, Square, Box, Maybe, each, draw, isSquare, load } from './shapes'"
    files = {"shapes.ts": SHAPES, "use.ts": f"{imports}\nconst use = {code}"}
    assert "use.ts:use -> shapes.ts:Square.grow" in calls(files)


def test_symbols_have_kinds_spans_signatures_and_docs():
    found = symbols(
        "a.ts",
        """
        /** Keeps keys. */
        @Injectable()
        export class Ring<K> {
          constructor(private readonly size: number) {}
          /** Turns it. */
          @Logged()
          async rotate(by = 1): Promise<void> {
          }
          get full() { return true }
          onTurn = () => 1
        }
        export const LIMIT = 3, twice = (n: number) => n * 2
        type Id = string
        enum Mode { Fast }
        namespace Keys { export function make() {} }
        export const api = { get() {}, post: () => {} }
        """,
    )
    assert " ".join(found) == (
        "class:Ring fn:Ring.constructor field:Ring.size fn:Ring.rotate property:Ring.full fn:Ring.onTurn const:LIMIT "
        "fn:twice type:Id enum:Mode const:Mode.Fast module:Keys fn:Keys.make const:api fn:api.get fn:api.post"
    )
    ring, rotate = found["class:Ring"], found["fn:Ring.rotate"]
    assert (ring.start, ring.end, ring.signature, ring.doc) == (2, 11, "export class Ring<K>", "Keeps keys.")
    assert (rotate.start, rotate.end, rotate.doc) == (6, 8, "Turns it.")
    assert rotate.signature == "async rotate(by = 1): Promise<void>"


def test_overloads_are_one_symbol_and_the_fitting_one_types_the_result():
    text = """
        class A { run() {} }
        class B { run() {} }
        export function make(): A
        export function make(n: number): B
        export function make(n?: number): any {}
        make(1).run()
    """
    assert [(each.start, each.end) for each in symbols("a.ts", text).values() if each.name == "make"] == [(3, 5)]
    assert calls({"a.ts": text}) == ["a.ts -> a.ts:B.run", "a.ts -> a.ts:make"]


def test_inheritance_gives_members_super_calls_and_overrides():
    files = {
        "shapes.ts": SHAPES,
        "tile.ts": """
            import { Square } from './shapes'
            class Tile extends Square {
              constructor() { super() }
              area() { return super.area() + this.grow().lay() }
              lay() {}
              static lay() {}
            }
            Tile.lay()
        """,
    }
    assert [call for call in calls(files) if call.startswith("tile")] == [
        "tile.ts -> tile.ts:Tile.lay@2",
        "tile.ts:Tile.area -> shapes.ts:Square.area",
        "tile.ts:Tile.area -> shapes.ts:Square.grow",
        "tile.ts:Tile.area -> tile.ts:Tile.lay",
        "tile.ts:Tile.constructor -> shapes.ts:Square",
    ]
    assert edges(files, Predicate.OVERRIDES) == [
        "shapes.ts:Square.area -> shapes.ts:Shape.area",
        "tile.ts:Tile.area -> shapes.ts:Square.area",
    ]


def test_an_object_literal_implements_the_type_that_is_wanted_of_it():
    files = {"a.ts": "interface Shape { area(): number }\nconst dot: Shape = { area: () => 0 }"}
    assert edges(files, Predicate.OVERRIDES) == ["a.ts:dot.area -> a.ts:Shape.area"]


def test_a_type_and_a_value_may_share_a_name():
    files = {"a.ts": "interface Key { turn(): void }\nfunction Key(): Key {}\nKey().turn()"}
    assert calls(files) == ["a.ts -> a.ts:Key", "a.ts -> a.ts:Key.turn"]


def test_locals_and_libraries_hide_the_vaults_names():
    files = {
        "a.ts": """
            import { client } from "library"
            function send() {}
            class Queue { push() {} flush() {} }
            function run(send, names: string[]) { send(); names.push(); client.flush() }
        """
    }
    assert calls(files) == uncertain_calls(files) == []


def test_an_untyped_receiver_gives_an_uncertain_call():
    files = {"a.js": "class Queue { flush() {} }\nfunction run(queue) { queue.flush() }"}
    assert (calls(files), uncertain_calls(files)) == ([], ["a.js:run -> a.js:Queue.flush"])


def test_jsx_calls_components_but_not_the_platforms_tags():
    files = {
        "a.tsx": """
            import { memo } from "react"
            class Row { pick() {} }
            const Dial = memo((props: { onPick: (row: Row) => void }) => <b />)
            function meter() {}
            export default () => <meter><Dial onPick={(row) => row.pick()} /></meter>
        """
    }
    assert calls(files) == ["a.tsx:default -> a.tsx:Dial", "a.tsx:default -> a.tsx:Row.pick"]


def test_prototypes_make_classes():
    files = {
        "a.js": """
            function Reader() {}
            Reader.prototype.read = function () {}
            function Lexer() { this.reader = new Reader() }
            Lexer.prototype = Object.create(Reader.prototype)
            Lexer.prototype.scan = function () { var self = this; later(function () { self.reader.read() }) }
            Lexer.prototype.peek = function () { this.read.call(this) }
        """
    }
    assert calls(files) == [
        "a.js:Lexer -> a.js:Reader",
        "a.js:Lexer.peek -> a.js:Reader.read",
        "a.js:Lexer.scan -> a.js:Reader.read",
    ]
    assert edges(files, Predicate.INHERITS) == ["a.js:Lexer -> a.js:Reader"]


def test_an_object_gains_methods_by_assignment():
    files = {
        "app.js": "var app = module.exports = {}\napp.init = function () { this.set() }\napp.set = function () {}",
        "main.js": "require('./app').init()",
    }
    assert calls(files) == ["app.js:app.init -> app.js:app.set", "main.js -> app.js:app.init"]


def test_jsdoc_types_javascript():
    text = "class Job { run() {} }\n/** @param {?Job[]} jobs */\nfunction all(jobs) { jobs.forEach((j) => j.run()) }"
    assert calls({"a.js": text}) == ["a.js:all -> a.js:Job.run"]


def test_tests_are_symbols_that_refer_to_their_hooks():
    text = """
        class Ring { turn() {} }
        describe("Ring", () => {
          let ring
          beforeEach(() => { ring = new Ring() })
          it.each([1])("turns", () => { ring.turn() })
        })
    """
    assert [each.name for each in symbols("a.js", text).values() if each.is_test] == ["Ring > turns"]
    assert calls({"a.js": text}) == ["a.js:Ring > beforeEach -> a.js:Ring", "a.js:Ring > turns -> a.js:Ring.turn"]
    assert edges({"a.js": text}, Predicate.REFERENCES) == ["a.js:Ring > turns -> a.js:Ring > beforeEach"]


@pytest.mark.parametrize(
    ("path", "markup"),
    [
        ("A.vue", '<template>\n<p class="x" @click="save($event)">unused() {{ fare(1) }}</p>\n</template>'),
        ("A.svelte", "{#if true}\n<p on:click={() => save()}>unused() {fare(1)}</p>\n{/if}"),
    ],
)
def test_a_components_script_and_markup_are_read(path, markup):
    script = "import { fare } from './fare'\nfunction save(): void { fare() }\nfunction unused() {}"
    text = f'{markup}\n<script lang="ts" generic="T extends A<B>">\n{script}\n</script>\n<style>p {{ top: 0 }}</style>'
    files = {path: text, "fare.ts": "export function fare() {}"}
    assert calls(files) == [f"{path} -> {path}:save", f"{path} -> fare.ts:fare", f"{path}:save -> fare.ts:fare"]
    assert (symbols(path, text)["fn:save"].start, read(path, text)[1].problems) == (6, [])


def test_a_half_written_file_loses_only_the_broken_part():
    text = "function a() {}\nfunction b() { const = ; a( }\nfunction c() { a() }"
    assert "a.ts:c -> a.ts:a" in calls({"a.ts": text})
    assert read("a.ts", text)[1].problems == ["syntax error near line 2"]


def test_syntax_that_the_grammar_lacks_is_no_error():
    text = """
        interface Maker<in A, out B = A> {
          name: string
          // Makes one.
          <T>(value: T): T
          <
            T,
            U,
          >(value: T, other: U): T
        }
        export type * from "./types"
    """
    assert read("a.ts", text)[1].problems == []


def test_a_file_may_add_to_the_window():
    files = {
        "app.ts": "export class App { open() {} }\ndeclare global { interface Window { app: App } }",
        "use.ts": "const { app } = window\napp.open()\nwindow.open()",
    }
    assert (calls(files), uncertain_calls(files)) == (["use.ts -> app.ts:App.open"], [])


def test_the_options_of_a_vue_component_are_its_members():
    text = """
        <template><a @click="save()" /></template>
        <script>
        export default defineComponent({
          mounted() { this.confirm() },
          methods: { save() {}, confirm() { confirm("Sure?") } },
        })
        </script>
    """
    assert calls({"A.vue": text}) == ["A.vue -> A.vue:save", "A.vue:mounted -> A.vue:confirm"]


def test_locals_that_each_build_twice_on_the_last_do_not_grow_without_end():
    steps = "".join(f"const a{n + 1} = [a{n}, {{ a: a{n} }}]; a{n}.grow();" for n in range(1000))
    assert "a.ts:go -> a.ts:A.grow" in calls({"a.ts": f"class A {{ grow() {{}} }}\nfunction go(a0: A) {{ {steps} }}"})


def test_a_class_is_called_although_its_namespace_stands_above_it():
    text = "export declare namespace Ring { type Size = number }\nexport class Ring {}\nnew Ring()"
    [edge] = [edge for edge in link({"a.ts": text})["a.ts"].edges if edge.predicate is Predicate.CALLS]
    assert edge.target_key == "class:Ring"


def test_a_guard_narrows_although_it_is_made_by_a_call():
    text = """
        class Ring { turn() {} }
        const isRing = tester("Ring") as (value: unknown) => value is Ring
        function use(value: unknown) { if (isRing(value)) value.turn() }
    """
    assert calls({"a.ts": text}) == ["a.ts:use -> a.ts:Ring.turn"]


def test_an_interface_does_not_hide_the_global_class_of_its_name():
    files = {"a.ts": "interface Response { json(): void }\nnew Response().json()"}
    assert calls(files) == []


@pytest.mark.parametrize("ring", ['declare const ring: import("./a").Ring', "const ring = new Proxy(new Ring(), {})"])
def test_an_imported_type_and_a_proxy_give_a_receiver_its_type(ring):
    files = {"a.ts": "export class Ring { turn() {} }", "b.ts": f'import {{ Ring }} from "./a"\n{ring}\nring.turn()'}
    assert "b.ts -> a.ts:Ring.turn" in calls(files)


@pytest.mark.parametrize("use", ["!ring!.turn()", "1 + ring!.turn()", "ring && ring!.turn()"])
def test_an_operator_does_not_hide_a_receiver_that_is_said_to_be_there(use):
    text = f"class Ring {{ turn() {{}} }}\nfunction use(ring?: Ring) {{ return {use} }}"
    assert calls({"a.ts": text}) == ["a.ts:use -> a.ts:Ring.turn"]


def test_a_callback_takes_its_types_from_the_call_signature_that_fits():
    text = """
        class Ring { turn() {} }
        interface Route { (name: string): void; (name: string, handle: (ring: Ring) => void): void }
        function use(route: Route) { route("a", (ring) => ring.turn()) }
    """
    assert calls({"a.ts": text}) == ["a.ts:use -> a.ts:Ring.turn"]


@pytest.mark.parametrize(
    ("store", "use"),
    [
        ("create(() => ({ act: () => 1 }))", "useStore.getState().act()"),
        ("create<State>((set) => ({ n: 1, act() {} }))", "const { act } = useStore(); act()"),
        ("create<State>()((set) => ({ act: () => set({}) }))", "const act = useStore((s) => s.act); act()"),
        ("create<State>()(devtools(persist(() => ({ act() {} }), { name: 'a' })))", "useStore().act()"),
        ("createStore((...all) => ({ ...slice(...all) })); const slice = () => ({ act() {} })", "useStore().act()"),
        ("old(() => ({ act: () => 1 })); import old from 'zustand'", "useStore().act()"),
        ("defineStore('a', { state: () => ({ n: 1 }), actions: { act() {} } })", "useStore().act()"),
        ("defineStore({ id: 'a', actions: { act() {} } })", "useStore().act()"),
        ("defineStore('a', () => { function act() {}; return { act } })", "const { act } = useStore(); act()"),
        ("defineStore('a', () => { const act = () => 1; return { act } }, { persist: true })", "useStore().act()"),
    ],
)
def test_a_store_hands_back_its_actions(store, use):
    files = {
        "store.ts": f"""
            import {{ create }} from "zustand"; import {{ createStore }} from "zustand/vanilla";
            import {{ devtools, persist }} from "zustand/middleware"; import {{ defineStore }} from "pinia";
            interface State {{ act: () => void }}
            export const useStore = {store}
        """,
        "use.ts": f'import {{ useStore }} from "./store"; function go() {{ {use} }}',
    }
    (call,) = (each for each in calls(files) if each.startswith("use.ts") and not each.endswith("useStore"))
    assert call.endswith(".act")
    assert "State" not in call


def test_astro_calls_from_its_frontmatter_markup_and_scripts():
    files = {
        "lib.ts": "export function a() {}; export function b() {}; export function c() {}; export function d() {}",
        "Card.astro": "<p>It's a card</p>",
        "page.astro": """
            ---
            import Card from "./Card.astro";
            import { a, b, c } from "./lib";
            const title: string = a();
            ---
            <script type="application/ld+json" set:html={title} />
            {title ? <Card text={b()} /> : c()}
            <script>
              import { d } from "./lib";
              function last() { d() }
            </script>
        """,
    }
    assert [call.rpartition(":")[2] for call in calls(files)] == ["b", "c", "d", "a"]
    assert "page.astro -> Card.astro" in edges(files, Predicate.IMPORTS)
    assert symbols("page.astro", files["page.astro"])["fn:last"].start == 10
