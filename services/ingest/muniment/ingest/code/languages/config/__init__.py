"""Files that configure a program: they set its environment variables and its keys, or describe its framework."""

from muniment.ingest.code.catalog import Format

DESCRIPTION_READER = "framework description"

FORMATS = (
    Format("compose", filenames=("compose*.y*ml", "docker-compose*.y*ml")),
    Format("dockerfile", (".dockerfile",), ("Dockerfile", "Dockerfile.*", "Containerfile")),
    Format("properties", filenames=("application*.properties",)),
    Format("yaml settings", filenames=("application*.yml", "application*.yaml")),
    Format("json settings", filenames=("appsettings*.json",)),
    Format(DESCRIPTION_READER, filenames=("*.muniment.toml",), is_manifest=True),
)
