"""Whether one answer of `code_explore` shows the lines that a later commit changed."""
