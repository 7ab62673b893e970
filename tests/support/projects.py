"""A small project in many languages that changes at random. It has few names, so most changes touch other files."""

import shutil
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

from tests.support.vaults import ScratchVault, write_files

NAMES = ["alpha", "beta", "gamma"]
# For each kind of file: where it may lie, and the pieces that it is made of. `$a` and `$b` are names, `$A` and `$B`
# the same with a capital, and `$m` names a module. A file's first piece always comes first.
KINDS = {
    "py/$m.py py/pkg/$m.py py/pkg/__init__.py": [
        "",
        *("from $m import $a", "from pkg import *", "from pkg.$m import $A", "from . import $m", "from .$m import *"),
        *("def $a():\n    return $b()", "def $a():\n    return $B()", "def use_$a(x):\n    $a().$b()\n    x.$a()"),
        "class $A($B):\n    def $b(self):\n        self.$a()",
    ],
    "web/$m.ts web/lib/$m.ts web/lib/index.ts": [
        "",
        *("export * from './$m';", "import { $a, $B } from '@/$m';", "import { $b } from 'shared';"),
        *("import { $a } from './lib';", "export function $a() { return $b(); }", "export const $a = () => new $B();"),
        *("export class $A extends $B { $b() { this.$a(); } }", "function use(x) { $a().$b(); x.$a(); }"),
    ],
    "go/$m.go go/lib/$m.go": [
        'package lib\nimport other "example.com/alpha/lib"',
        *("func $a() $B { other.$B(); return $b() }", "func $A() { $a().$b() }", "type $A struct { $B }"),
        *("func (x $A) $b() { x.$a() }", "type $B interface { $a() }"),
    ],
    "rs/src/$m.rs rs/src/lib.rs rs/src/$m/mod.rs": [
        "",
        *("pub mod $m;", "pub use crate::$m::*;", "use alpha::$m::$A;", "pub fn $a() -> $B { $b().$a() }"),
        *("pub struct $A;", "impl $A { pub fn $b(&self) { self.$a(); } }", "pub trait $B { fn $a(&self); }"),
    ],
    "jvm/$A.java jvm/lib/$A.java": [
        "package $m;",
        *("import $m.*;", "class $A extends $B { $B $a() { return $b().$a(); } }", "interface $B { $A $b(); }"),
    ],
    "jvm/$m.kt": [
        "package $m",
        *("import $m.*", "fun $a(): $B = $b()", "fun $A.$b() { $a() }", "open class $A : $B() { fun $a() = $b() }"),
    ],
    "net/$m.cs": [
        "using $A;\nnamespace $B;",
        *("partial class $A : $B { public $B $a() => $b().$a(); }", "static class E { static void $b(this $A x) {} }"),
    ],
    "c/$m.c c/$m.h c/$m.cpp c/include/$m.h": [
        "",
        *('#include "$m.h"', "int $a(void);", "int $a(void) { return $b(); }", "static int $b(void) { return $a(); }"),
        "#define $a() $b()",
    ],
    "rb/$m.rb": ["", "require_relative '$m'", "class $A < $B\n  def $a\n    $b\n    $B.new.$a\n  end\nend"],
    "php/$m.php": ["<?php\nnamespace $A;", "use $B\\$A;", "class $A extends $B { function $a() { self::$b(); } }"],
    "notes/$m.md notes/old/$m.md $m.md": [
        "---\naliases: [$A two]\n---\n# $A",
        *("`use_$a` and `$A.$b()`.", "[[$a]] [[old/$b#$A]] [[$B two]]", "[code](../py/$m.py)", "## $B"),
    ],
}
RULES = {
    "web/tsconfig.json": ['{"compilerOptions": {"paths": {"@/*": ["./%s*"]}}}' % to for to in ("", "lib/")] + ["{"],  # noqa: UP031
    "web/lib/package.json": ['{"name": "shared", "main": "$m.ts"}', '{"name": "$m"}'],
    "go/go.mod": ["module example.com/$m\n"],
    "rs/Cargo.toml": ['[package]\nname = "$m"\n', '[package]\nname = "alpha"\n[lib]\npath = "src/$m.rs"\n'],
    "py/pyproject.toml": ['[project]\nname = "$m"\n'],
    ".gitignore": ["", "$m.*\n", "lib/\n", "*.md\n!$m.md\n"],
    "py/.gitignore": ["", "pkg\n", "!$m.py\n"],
    "sources.json": [
        '{"sources": []}',
        '{"sources": [{"source_id": "main", "path": ".", "exclude": ["$m.*"], "include": ["lib/"]}]}',
    ],
    "py/pkg/CACHEDIR.TAG": [""],
}


def _filled(template, rng):
    a, b, module = (rng.choice(NAMES) for _ in range(3))
    for mark, name in {"$a": a, "$b": b, "$A": a.title(), "$B": b.title(), "$m": module}.items():
        template = template.replace(mark, name)
    return template


def random_files(rng, count):
    files = {}
    for _ in range(count):
        places, (first, *pieces) = rng.choice(list(KINDS.items()))
        chosen = [first, *sorted(rng.choices(pieces, k=rng.randint(1, 6)), key=pieces.index)]
        files[_filled(rng.choice(places.split()), rng)] = "".join(f"{_filled(piece, rng)}\n" for piece in chosen)
    return files


def contents_of(folder):
    return sorted(path for path in folder.rglob("*") if ".git" not in path.relative_to(folder).parts)


def change_at_random(rng, folder):
    """An edit, a new rule, a removal, a rename, or a move of a folder."""
    files = [path for path in contents_of(folder) if path.is_file() and path.name != "sources.json"]
    folders = [path for path in contents_of(folder) if path.is_dir()]
    match rng.choice(["edit"] * 4 + ["rule"] * 2 + ["remove", "rename", "move"] * bool(files and folders)):
        case "edit":
            write_files(folder, random_files(rng, rng.randint(1, 4)))
        case "rule":
            path, texts = rng.choice(list(RULES.items()))
            write_files(folder, {path: _filled(rng.choice(texts), rng)})
        case "remove":
            rng.choice(files).unlink()
        case "rename":
            file = rng.choice(files)
            if not (renamed := file.with_stem(rng.choice(NAMES))).is_dir():
                file.replace(renamed)
        case "move":
            old, new = rng.choice(folders), rng.choice([folder, *folders]) / rng.choice([*NAMES, "lib", "pkg"])
            if not new.exists() and not new.is_relative_to(old):
                old.rename(new)


def graph_of(vault):
    """Every file with its hash, the digest of all symbols and edges, each call, and the links among notes."""
    notes = vault.call("aingle_vault_map")["totals"]
    del notes["clusters"]  # They depend on vectors.
    digest = vault.call("code_map")["verification"]["digest"]
    files = sorted((file["path"], file["content_hash"]) for file in vault.call("aingle_sources"))
    return files, digest, vault.text("export_calls"), notes


def clean_graph_of(folder, home):
    with TemporaryDirectory() as scratch:
        copy = Path(scratch).resolve() / "copy"
        shutil.copytree(folder, copy)  # With its `.git`, since no ignore pattern applies to a tracked file.
        with closing(ScratchVault(home, copy, {}, when_missing="temporary")) as vault:
            vault.catch_up()
            return graph_of(vault)
