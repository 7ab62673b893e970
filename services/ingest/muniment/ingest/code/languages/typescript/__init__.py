"""TypeScript and JavaScript, with or without JSX, and the scripts in Vue, Svelte and Astro components."""

from muniment.ingest.code.catalog import Format

_TESTS = r"[._-](test|spec|cy|e2e)(-d)?\.\w+$|(^|/)(__mocks__|spec|e2e|cypress)/|(^|/)test\.\w+$"

FORMATS = (
    Format("typescript", (".ts", ".mts", ".cts"), test_paths=_TESTS),
    Format("tsx", (".tsx",), test_paths=_TESTS),
    Format("javascript", (".js", ".jsx", ".mjs", ".cjs"), test_paths=_TESTS, interpreters=("node", "nodejs")),
    Format("vue", (".vue",), test_paths=_TESTS),
    Format("svelte", (".svelte",), test_paths=_TESTS),
    Format("astro", (".astro",), test_paths=_TESTS),
    Format(
        "import map",
        filenames=("deno.json", "deno.jsonc", "import_map.json", "import-map.json", "importmap.json"),
        is_manifest=True,
    ),
    Format("package.json", filenames=("package.json",), is_manifest=True),
    Format("tsconfig.json", filenames=("tsconfig*.json", "*.tsconfig.json", "jsconfig*.json"), is_manifest=True),
)
