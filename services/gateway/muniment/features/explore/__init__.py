"""`code_explore`: the source that a task needs, and what surrounds it, in one Markdown answer."""
