"""Call edges, scored against the answers of compilers and type checkers."""
