"""SQL, in the dialects of PostgreSQL, MySQL, SQLite, SQL Server and Oracle."""

from muniment.ingest.code.catalog import Format

FORMATS = (
    Format("sql", (".sql", ".pgsql", ".psql", ".ddl", ".pkb", ".pks"), test_paths=r"(^|/)test_[^/]*$|_test\.sql$"),
)
