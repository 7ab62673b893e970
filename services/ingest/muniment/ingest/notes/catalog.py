"""Which files are notes, and which are only searchable. Ask after the code readers have passed on a path."""

from muniment.shared.sources import Role

DOCUMENT_READERS = frozenset({"canvas", "html", "notebook", "pdf", "word"})
"""Their text has to be drawn out of the file. See `ingest.documents`."""
NOTE_READERS = frozenset({"asciidoc", "markdown", "mdx", "org", "rst", "plain"}) | DOCUMENT_READERS
"""A `plain` document is read as reStructuredText or Markdown if its content shows it to be one."""

_SEARCHABLE_EXTENSIONS = """
    yaml yml toml ini cfg conf properties jsonc json5 editorconfig dockerfile containerfile service
    proto thrift avsc graphql gql prisma tf hcl bicep nix cue jsonnet rego
    mk make cmake gradle bzl bazel just cabal gemspec podspec csproj fsproj vbproj
    adb ads asm bat clj cljc cljs cmd cob coffee cr el elm erl f f90 f95 fish fs fsx gd gleam glsl
    groovy hlsl hrl hs jl lisp ml mli nim pas pl pm ps1 psm1 purs pxd pyx rkt scm sol sv svelte tcl v vb vhd vim vue
    wgsl zig
"""
_BY_EXTENSION = {
    **dict.fromkeys(_SEARCHABLE_EXTENSIONS.split(), "text"),
    **dict.fromkeys(("md", "markdown", "mdown", "mkd", "mdc", "qmd", "rmd"), "markdown"),
    **dict.fromkeys(("txt", "text", "tex"), "plain"),
    **dict.fromkeys(("adoc", "asciidoc"), "asciidoc"),
    **dict.fromkeys(("html", "htm", "xhtml"), "html"),
    "canvas": "canvas",
    "docx": "word",
    "ipynb": "notebook",
    "org": "org",
    "pdf": "pdf",
    "mdx": "mdx",
    "rst": "rst",
    "rest": "rst",
}
_DATA_FOLDERS = {"__fixtures__", "fixtures", "testdata"}
_PLAIN_NAMES = {"architecture", "changelog", "changes", "contributing", "hacking", "install", "news", "readme", "todo"}
_SEARCHABLE_NAMES = {
    *("caddyfile", "codeowners", "gemfile", "jenkinsfile", "justfile", "makefile", "procfile", "vagrantfile"),
    *("cmakelists.txt", "meson.build", "robots.txt"),
    *("devcontainer.json", "launch.json", "openapi.json", "swagger.json", "tasks.json"),
}


def note_reader_for(path: str) -> str | None:
    """One of `NOTE_READERS`, `text` for what is only searchable, or None."""
    folder, _, name = path.lower().rpartition("/")
    if name in _SEARCHABLE_NAMES:
        return "text"
    stem, dot, extension = name.rpartition(".")
    reader = _BY_EXTENSION.get(extension) if dot else None
    if reader == "plain":
        lists_packages = "requirements" in (*stem.split("-"), *stem.split("_"), folder.rpartition("/")[2])
        return "text" if lists_packages or not _DATA_FOLDERS.isdisjoint(folder.split("/")) else reader
    if reader in DOCUMENT_READERS and not _DATA_FOLDERS.isdisjoint(folder.split("/")):
        return None
    if reader == "text" and extension in ("yml", "yaml", "properties"):
        return None if _holds_translations(folder) else reader
    if reader:
        return reader
    if name.startswith(("dockerfile", "containerfile")) or name.endswith(".schema.json"):
        return "text"
    return "plain" if name in _PLAIN_NAMES else None


def suits_role(path: str, role: Role) -> bool:
    """A notebook is both notes and code, and only its content tells whether HTML is a page or a template."""
    reader = note_reader_for(path)
    return role == "both" or reader in ("html", "notebook") or (reader in NOTE_READERS) == (role == "docs")


def _holds_translations(folder: str) -> bool:
    return not {"i18n", "l10n", "locale", "locales", "translations"}.isdisjoint(folder.split("/"))
