"""The lines that hold a name and that no edge explains, in every text file of the vault."""
