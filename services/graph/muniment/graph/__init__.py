"""Storage only: Postgres, the log, the tables derived from it and the search indexes."""
