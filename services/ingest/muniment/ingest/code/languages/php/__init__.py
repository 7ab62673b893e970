"""PHP, and the PHP in Blade templates."""

from muniment.ingest.code.catalog import Format

FORMATS = (
    Format(
        "php",
        (".php", ".phtml", ".php3", ".php4", ".php5", ".php7", ".php8", ".phps", ".ctp"),
        test_paths=r"(Test|Cest)\.php$",
        interpreters=("php",),
        opening="<?php",
        shared_suffixes=(".inc", ".module", ".install", ".theme", ".profile", ".engine", ".test", ".fcgi"),
    ),
    Format("blade", filenames=("*.blade.php",), is_template=True),
)
