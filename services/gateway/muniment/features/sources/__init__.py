"""Which files a vault holds, and the roots that they come from."""
