"""PHP."""

from muniment.ingest.code.catalog import Format

FORMATS = (Format("php", (".php", ".phtml"), test_paths=r"(Test|Cest)\.php$", interpreters=("php",)),)
