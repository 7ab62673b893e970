"""Kotlin."""

from muniment.ingest.code.catalog import Format

FORMATS = (
    Format("kotlin", (".kt", ".kts"), test_paths=r"(^|/)src/\w*(Test|testFixtures)/|[a-z0-9](Tests?|Spec)\.kt$"),
    Format("gradle-kotlin", filenames=("build.gradle.kts", "settings.gradle.kts")),
)
