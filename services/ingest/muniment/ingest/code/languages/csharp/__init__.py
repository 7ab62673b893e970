"""C#."""

from muniment.ingest.code.catalog import Format

FORMATS = (
    Format("csharp", (".cs", ".csx"), test_paths=r"[.a-z](Tests?|Specs)/|[a-z0-9]Tests?\.cs$"),
    Format("msbuild", (".csproj",), filenames=("Directory.Build.props",), is_manifest=True),
)
