"""C#, and the C# in Razor's components and pages."""

from muniment.ingest.code.catalog import Format

FORMATS = (
    Format("csharp", (".cs", ".csx"), test_paths=r"[.a-z](Tests?|Specs)(\.[^/]+)?/|[a-z0-9]Tests?\.cs$"),
    Format("razor", (".razor", ".cshtml"), test_paths=r"[.a-z](Tests?|Specs)(\.[^/]+)?/", is_template=True),
    Format("msbuild", (".csproj",), filenames=("Directory.Build.props",), is_manifest=True),
)
