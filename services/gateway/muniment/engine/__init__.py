"""What runs behind every door: the home, its vaults, indexing and the registry of operations. It knows no feature."""
