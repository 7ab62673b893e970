"""The architecture board: a map of scopes and connections in the work tree, checked against the code graph."""
