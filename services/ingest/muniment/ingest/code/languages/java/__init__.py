"""Java."""

from muniment.ingest.code.catalog import Format

FORMATS = (Format("java", (".java",), test_paths=r"(^|/)src/\w*(Test|testFixtures)/|[a-z0-9](Tests?|IT)\.java$"),)
