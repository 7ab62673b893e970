"""The state of the vaults themselves."""
