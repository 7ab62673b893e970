"""A vault's passages as search holds them, by keyword and by vector, kept in step with its files."""
