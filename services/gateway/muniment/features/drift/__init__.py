"""Where notes no longer fit the code: they name what is gone, or were written before it changed."""
