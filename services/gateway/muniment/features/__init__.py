"""What the product does: one subpackage for each feature, declared as operations."""
