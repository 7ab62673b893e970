"""Java, and the files of Gradle and Maven that say which module uses which."""

from muniment.ingest.code.catalog import Format

FORMATS = (
    Format("java", (".java",), test_paths=r"(^|/)src/\w*(Test|testFixtures)/|[a-z0-9](Tests?|IT)\.java$"),
    Format("gradle", filenames=("build.gradle", "settings.gradle"), is_manifest=True),
    Format("pom.xml", filenames=("pom.xml",), is_manifest=True),
)
