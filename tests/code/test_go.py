import pytest

from muniment.shared.links import Predicate
from tests.support.calls import calls, edges, symbols, uncertain_calls

CANAL = {
    "go.mod": "module example.test/canal\n",
    "gate/gate.go": """
        package gate

        type Gate struct{ Next *Gate }
        type Lock struct{ *Gate }
        type Gates []*Gate
        type Maker func() *Gate
        type Alias = Gate
        type Pool[T any] struct{ items []T }

        func New() *Gate { return nil }
        func Find(name string) (int, *Gate, error) { return 0, nil, nil }
        func First[T any](items []T) T { return items[0] }
        func (g *Gate) Open() {}
        func (p *Pool[T]) Take() T { return p.items[0] }
    """,
    "pump/pump.go": "package pump\ntype Pump struct{}\nfunc (p Pump) Open() {}",
}


def program(code):
    parameters = "lock gate.Lock, all gate.Gates, maker gate.Maker, pool gate.Pool[*gate.Gate], thing any"
    imports = 'import ("net/http"; "example.test/canal/gate")'
    return CANAL | {"main.go": f"package main\n{imports}\nfunc run({parameters}) {{\n{code}\n}}\n"}


@pytest.mark.parametrize(
    "code",
    [
        "gate.New().Next.Open()",
        '_, found, _ := gate.Find("x"); found.Open()',
        "lock.Open()",
        "lock.Gate.Open()",
        "for _, each := range all { each.Open() }",
        "all[1:][0].Open()",
        "maker().Open()",
        "pool.Take().Open()",
        "gate.First[*gate.Gate](nil).Open()",
        "gate.First[gate.Gate](nil, 2).Open()",
        "gate.First([]*gate.Gate{}).Open()",
        "if found, ok := thing.(*gate.Gate); ok { found.Open() }",
        "switch found := thing.(type) { case *gate.Gate: found.Open() }",
        "(*gate.Gate)(nil).Open()",
        "new(gate.Alias).Open()",
        "for _, row := range []struct{ g gate.Gate }{} { row.g.Open() }",
        "waiting := make(chan *gate.Gate); select { case g := <-waiting: g.Open() }",
        'if g, ok := map[string]*gate.Gate{}["a"]; ok { defer g.Open() }',
        "go func(g *gate.Gate) { g.Open() }(nil)",
    ],
)
def test_a_receiver_gets_its_type(code):
    assert [call for call in calls(program(code)) if "Open" in call] == ["main.go:run -> gate/gate.go:Gate.Open"]


@pytest.mark.parametrize("code", ["http.New()", 'dir, _ := http.Get(""); dir.Open()', "gate := http.Dir(); gate.New()"])
def test_a_call_into_a_dependency_has_no_edge(code):
    assert calls(program(code)) == uncertain_calls(program(code)) == []


@pytest.mark.parametrize(
    ("manifests", "imported", "call"),
    [
        ({"app/go.mod": "module a", "go-gate/go.mod": "module x.test/go-gate/v2"}, '"x.test/go-gate/v2"', "gate.New"),
        ({"app/go.mod": "module a\nreplace x.test/g => ../go-gate"}, '"x.test/g"', "gate.New"),
        ({"go.mod": "module canal"}, 'sluice "canal/go-gate"', "sluice.New"),
        ({"go.mod": "module canal"}, '. "canal/go-gate"', "New"),
        ({}, '"x.test/owner/repository/go-gate"', "gate.New"),
    ],
)
def test_an_import_finds_its_package(manifests, imported, call):
    files = {
        "go-gate/gate.go": "package gate\nfunc New() {}",
        "app/main.go": f"package main\nimport {imported}\nfunc main() {{ {call}() }}",
    }
    assert calls(files | manifests) == ["app/main.go:main -> go-gate/gate.go:New"]


def test_a_type_implements_the_interfaces_whose_methods_it_has():
    files = {
        "a.go": """
            package a
            type Opener interface { Open(force bool) error }
            type Door interface { Opener; Shut() }
            type Hatch interface { Open(force bool) error; Seal() }
            func use(door Door) { door.Open(true) }
        """,
        "b.go": """
            package a
            type Gate struct{}
            func (g *Gate) Open(force bool) error { return nil }
            func (g *Gate) Shut() {}
            type Tin struct{}
            func (t Tin) Open(tool string) error { return nil }
        """,
    }
    assert calls(files) == ["a.go:use -> a.go:Opener.Open"]
    assert edges(files, Predicate.OVERRIDES) == [
        "b.go:Gate.Open -> a.go:Opener.Open",
        "b.go:Gate.Shut -> a.go:Door.Shut",
    ]
    assert "b.go:Gate -> a.go:Door" in edges(files, Predicate.INHERITS)


def test_a_call_means_the_default_build_and_refers_to_the_others():
    files = {
        "go.mod": "module m",
        "disk/a.go": "//go:build tiny || 386\n\npackage disk\ntype Disk struct{}\nfunc (d Disk) Size() {}",
        "disk/b.go": "//go:build !tiny && !386\n\npackage disk\ntype Disk struct{}\nfunc (d Disk) Size() {}",
        "disk/sync_darwin.go": "package disk\nfunc Sync() {}",
        "disk/sync_linux.go": "package disk\nfunc Sync() {}",
        "main.go": 'package main\nimport "m/disk"\nfunc run(d disk.Disk) { d.Size(); disk.Sync() }',
    }
    assert calls(files) == ["main.go:run -> disk/b.go:Disk.Size", "main.go:run -> disk/sync_linux.go:Sync"]
    assert "main.go:run -> disk/sync_darwin.go:Sync" in edges(files, Predicate.REFERENCES)


def test_symbols_have_kinds_signatures_and_docs():
    found = symbols(
        "gate_test.go",
        """
        package gate

        // Gate holds water back.
        type Gate struct {
            level int
        }

        const (
            Low = iota
            High
        )

        // Open lets it through.
        func (g *Gate) Open(force bool) error { return nil }
        func TestOpen(t *testing.T) {}
        func Testimony(t *testing.T) {}
        """,
    )
    assert list(found)[:5] == ["struct:Gate", "field:Gate.level", "const:Low", "const:High", "fn:Gate.Open"]
    gate, method = found["struct:Gate"], found["fn:Gate.Open"]
    assert (gate.start, gate.end, gate.signature, gate.doc) == (4, 6, "type Gate struct", "Gate holds water back.")
    assert (method.signature, method.doc) == ("func (g *Gate) Open(force bool) error", "Open lets it through.")
    assert [symbol.name for symbol in found.values() if symbol.is_test] == ["TestOpen"]


def test_a_slice_keeps_its_type_when_it_is_walked_backwards():
    text = """
        package a
        import "slices"
        type Ring struct{}
        func (Ring) Turn() {}
        func use(rings []Ring) { for _, ring := range slices.Backward(rings) { ring.Turn() } }
    """
    assert calls({"a.go": text}) == ["a.go:use -> a.go:Ring.Turn"]
