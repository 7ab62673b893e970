"""What the work tree changes against a revision, and what that breaks or touches."""
