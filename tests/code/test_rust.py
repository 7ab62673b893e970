import pytest

from muniment.shared.links import Predicate
from tests.support.calls import calls, edges, symbols, uncertain_calls

POT = """
    pub struct Pot { pub fire: u8, pub lid: Option<Box<Pot>> }
    pub struct Stack(pub Vec<Pot>);
    pub struct Wrapped(Pot);
    pub enum Ware { Plain(Pot), Named { pot: Pot }, Ok(Pot) }
    impl Pot {
        pub fn new() -> Self { todo!() }
        pub async fn load() -> std::io::Result<Pot> { todo!() }
        pub fn fire(&self) {}
    }
    impl std::ops::Deref for Wrapped { type Target = Pot; }
    impl Iterator for Stack { type Item = Pot; }
    pub fn each<F>(visit: F) where F: FnMut(&Pot) {}
"""


def program(code):
    parameters = "pots: &[Pot], ware: Ware, stack: Stack, wrapped: Wrapped, map: HashMap<u8, Arc<Mutex<Pot>>>"
    return {"src/pot.rs": POT, "src/lib.rs": f"mod pot;\nuse pot::*;\nfn run({parameters}) {{\n{code}\n}}"}


@pytest.mark.parametrize(
    "code",
    [
        "Pot::new().fire();",
        "Pot::load().await?.fire();",
        "if let Some(lid) = &pots[0].lid { lid.fire() }",
        "for (_, pot) in pots.iter().enumerate() { pot.fire() }",
        "pots[1..].iter().filter(|_| true).for_each(|pot| pot.clone().fire());",
        "match ware { Ware::Plain(pot) => pot.fire(), _ => {} }",
        "let Ware::Named { pot } = ware else { return }; pot.fire();",
        "if let Ware::Ok(pot) = ware { pot.fire() }",
        "use Ware::*; if let Plain(pot) = ware { pot.fire() }",
        "stack.0.first().unwrap().fire();",
        "for pot in stack { pot.fire() }",
        "wrapped.fire();",
        "map[&1].lock().unwrap().fire();",
        "map.iter().map(|entry| entry.1.lock().fire());",
        "each(&mut |pot| pot.fire());",
        "let pot = if true { panic!() } else { Pot::new() }; pot.fire();",
        "let all: Vec<_> = pots.iter().collect(); all[0].fire();",
        "helper().fire(); fn helper() -> Pot { todo!() }",
        'assert_eq!(format!("{:?}", Pot::new().fire()), "");',
        "vec![Pot::new()][0].fire();",
        "let mut all = vec![]; if true { all.push(Pot::new()); } for pot in all { pot.fire() }",
        "dsl! { when ready => { Pot::new().fire() } @ otherwise }",
    ],
)
def test_a_receiver_gets_its_type(code):
    assert [call for call in calls(program(code)) if "fire" in call] == ["src/lib.rs:run -> src/pot.rs:Pot.fire"]


@pytest.mark.parametrize("code", ["Vec::new();", "clay::Pot::new().fire();", "each!(1);", "quote!(Pot::new());"])
def test_what_is_not_the_vaults_has_no_edge(code):
    assert calls(program(code)) == uncertain_calls(program(code)) == []


def test_paths_follow_the_module_tree():
    files = {
        "src/lib.rs": 'mod glaze;\n#[path = "old/x.rs"] mod moved;\npub use glaze::glaze;\nfn root() { moved::go() }',
        "src/old/x.rs": "pub fn go() { crate::glaze() }",
        "src/glaze.rs": "only_on_unix! { pub mod mix; }\npub fn glaze() { self::mix::thin() }",
        "src/glaze/mix.rs": "pub fn thin() {}\nmod tests { use super::*; fn t() { thin(); super::super::glaze() } }",
    }
    assert calls(files) == [
        "src/glaze.rs:glaze -> src/glaze/mix.rs:thin",
        "src/glaze/mix.rs:tests.t -> src/glaze.rs:glaze",
        "src/glaze/mix.rs:tests.t -> src/glaze/mix.rs:thin",
        "src/lib.rs:root -> src/old/x.rs:go",
        "src/old/x.rs:go -> src/glaze.rs:glaze",
    ]


@pytest.mark.parametrize("dependency", ['oven = { package = "the-kiln", path = "../kiln" }', "oven.workspace = true"])
def test_a_workspace_links_its_crates(dependency):
    files = {
        "Cargo.toml": '[workspace.dependencies]\noven = { package = "the-kiln", path = "kiln" }',
        "kiln/Cargo.toml": '[package]\nname = "the-kiln"\n[lib]\npath = "kiln.rs"',
        "kiln/kiln.rs": "pub fn heat() {}",
        "kiln/tests/heat.rs": "fn check() { the_kiln::heat() }",
        "app/Cargo.toml": f'[package]\nname = "app"\n[dependencies]\n{dependency}',
        "app/src/main.rs": "use oven::heat as warm;\nfn main() { warm() }",
    }
    assert calls(files) == [
        "app/src/main.rs:main -> kiln/kiln.rs:heat",
        "kiln/tests/heat.rs:check -> kiln/kiln.rs:heat",
    ]


TRAITS = """
    struct Cup; struct Jug;
    trait Ware { fn pour(&self); fn rinse(&self) {} }
    trait Extra { fn polish(&self) {} }
    impl Ware for Cup { fn pour(&self) {} }
    impl<T: Ware> Extra for T {}
    impl From<u8> for Jug { fn from(size: u8) -> Self { Jug } }
    impl From<Cup> for Jug { fn from(cup: Cup) -> Self { Jug } }
    impl Default for Jug { fn default() -> Self { Jug } }
    impl Display for Jug { fn fmt(&self, out: &mut Formatter) {} }
    impl Jug { fn fmt(&mut self) {} }
"""


@pytest.mark.parametrize(
    ("code", "target"),
    [
        ("cup.pour()", "Cup.pour"),
        ("Ware::pour(&cup)", "Cup.pour"),
        ("<Cup as Ware>::pour(&cup)", "Cup.pour"),
        ("any.pour()", "Ware.pour"),
        ("generic.pour()", "Ware.pour"),
        ("cup.rinse()", "Ware.rinse"),
        ("cup.polish()", "Extra.polish"),
        ("Jug::from(cup)", "Jug.from@2"),
        ("let made: Jug = Default::default();", "Jug.default"),
        ("jug.fmt()", "Jug.fmt"),
        ("jug.fmt(out)", "Jug.fmt@2"),
    ],
)
def test_a_trait_method_is_that_of_the_static_type(code, target):
    function = f"fn run<W>(cup: Cup, jug: Jug, any: Box<dyn Ware + Send>, generic: W) where W: Ware {{ {code} }}"
    assert calls({"a.rs": TRAITS + function}) == [f"a.rs:run -> a.rs:{target}"]


def test_an_extension_trait_applies_to_what_a_dependency_returns():
    code = """
        trait Explain { fn explain(self); }
        impl<T> Explain for io::Result<T> { fn explain(self) {} }
        fn run() { std::fs::remove_file("a").explain() }
    """
    assert calls({"a.rs": code}) == ["a.rs:run -> a.rs:Result.explain"]


def test_only_an_impl_of_a_trait_overrides():
    files = {"a.rs": TRAITS + "impl Cup { fn rinse(&self) {} }"}
    assert edges(files, Predicate.OVERRIDES) == ["a.rs:Cup.pour -> a.rs:Ware.pour"]
    assert edges(files, Predicate.INHERITS) == ["a.rs:Cup -> a.rs:Ware", "a.rs:Ware -> a.rs:Extra"]


def test_a_macro_is_called_and_calls():
    files = {
        "src/lib.rs": "mod a;\nmacro_rules! note { ($x:expr) => { $crate::note($x) }; }\npub fn note(n: u8) {}",
        "src/a.rs": "fn run() { note!(1); }",
    }
    assert calls(files) == ["src/a.rs:run -> src/lib.rs:note", "src/lib.rs:note -> src/lib.rs:note"]


def test_a_call_means_the_default_build():
    code = '#[cfg(windows)] fn nap() {}\n#[cfg(not(any(windows, target_os = "wasi")))] fn nap() {}\nfn a() { nap() }'
    assert calls({"a.rs": code}) == ["a.rs:a -> a.rs:nap@2"]


def test_symbols_have_kinds_signatures_and_docs():
    found = symbols(
        "a.rs",
        """
        /// A pot.
        #[derive(Debug)]
        pub struct Pot<T> { size: T }
        impl<T> Pot<T> {
            /// Fires it.
            pub fn fire(&self) -> u8 { 1 }
        }
        mod tests {
            #[tokio::test]
            async fn fires() {}
        }
        """,
    )
    assert list(found) == ["struct:Pot", "field:Pot.size", "fn:Pot.fire", "module:tests", "fn:tests.fires"]
    pot, fire = found["struct:Pot"], found["fn:Pot.fire"]
    assert (pot.start, pot.signature, pot.doc) == (2, "pub struct Pot<T>", "A pot.")
    assert (fire.signature, fire.doc) == ("pub fn fire(&self) -> u8", "Fires it.")
    assert found["fn:tests.fires"].is_test


def test_a_type_parameter_that_is_left_out_has_its_default():
    text = """
        struct Fault;
        impl Fault { fn report(&self) {} }
        type Outcome<T, E = Fault> = Result<T, E>;
        fn run(outcome: Outcome<u8>) { outcome.unwrap_err().report() }
    """
    assert calls({"src/lib.rs": text}) == ["src/lib.rs:run -> src/lib.rs:Fault.report"]


def test_a_conversion_to_an_outside_type_is_called_only_with_its_own_argument():
    text = """
        struct Name;
        impl From<Name> for String { fn from(name: Name) -> String { todo!() } }
        fn ours(name: Name) { String::from(name); }
        fn standard() { String::from("a"); String::from(other::text()); }
    """
    assert calls({"src/lib.rs": text}) == ["src/lib.rs:ours -> src/lib.rs:String.from"]


def test_a_trait_of_the_type_comes_before_the_same_trait_of_its_reference():
    text = """
        struct Bag;
        impl IntoIterator for &Bag { fn into_iter(self) {} }
        impl IntoIterator for Bag { fn into_iter(self) { by_value() } }
        fn by_value() {}
        fn run(bag: Bag) { bag.into_iter(); }
    """
    assert calls({"src/lib.rs": text}) == [
        "src/lib.rs:Bag.into_iter -> src/lib.rs:by_value",
        "src/lib.rs:run -> src/lib.rs:Bag.into_iter",
    ]


def test_the_argument_picks_among_the_implementations_of_a_generic_trait():
    text = """
        struct Grid; struct Row; struct Cell;
        impl Index<Row> for Grid { fn index(&self, at: Row) {} }
        impl Index<Cell> for Grid { fn index(&self, at: Cell) {} }
        fn run(grid: Grid, cell: Cell) { grid.index(cell); }
    """
    assert calls({"src/lib.rs": text}) == ["src/lib.rs:run -> src/lib.rs:Grid.index@2"]


def test_fmt_means_the_trait_that_is_being_implemented():
    text = """
        struct Day; struct Date { day: Day }
        impl fmt::Debug for Day { fn fmt(&self, f: Formatter) {} }
        impl fmt::Display for Day { fn fmt(&self, f: Formatter) {} }
        impl fmt::Display for Date { fn fmt(&self, f: Formatter) { self.day.fmt(f) } }
    """
    assert calls({"src/lib.rs": text}) == ["src/lib.rs:Date.fmt -> src/lib.rs:Day.fmt@2"]


def test_a_method_of_the_type_itself_hides_that_of_a_trait():
    files = {
        "src/name.rs": "pub struct Name;\nimpl Name { pub fn as_str(&self) {} }",
        "src/lib.rs": """
            mod name;
            trait Key { fn as_str(&self); }
            impl Key for name::Name { fn as_str(&self) { self.as_str() } }
            impl Key for String { fn as_str(&self) { self.as_str() } }
        """,
    }
    assert calls(files) == ["src/lib.rs:Name.as_str -> src/name.rs:Name.as_str"]


def test_a_boxed_slice_is_indexed_for_its_items():
    text = "struct Slot;\nimpl Slot { fn free(&self) {} }\nfn run(slots: Box<[Slot]>) { slots[0].free() }"
    assert calls({"src/lib.rs": text}) == ["src/lib.rs:run -> src/lib.rs:Slot.free"]


def test_a_local_function_for_another_platform_is_not_called():
    text = "fn run() {\n#[cfg(unix)]\nfn lock() {}\n#[cfg(windows)]\nfn lock() {}\nlock() }"
    assert calls({"src/lib.rs": text}) == ["src/lib.rs:run -> src/lib.rs:run.lock"]


@pytest.mark.parametrize("name", ["*", "lock"])
def test_an_import_for_another_platform_gives_way(name):
    imports = f"#[cfg(windows)]\nuse a::{name};\n#[cfg(unix)]\nuse b::{name};"
    files = {"src/lib.rs": f"mod a; mod b;\n{imports}\nfn run() {{ lock() }}"}
    assert calls(files | dict.fromkeys(("src/a.rs", "src/b.rs"), "pub fn lock() {}")) == [
        "src/lib.rs:run -> src/b.rs:lock"
    ]
