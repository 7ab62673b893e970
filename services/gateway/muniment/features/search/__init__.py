"""Find the passages that answer a question, and say how far they can be trusted."""
