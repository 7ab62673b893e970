"""Git, through libgit2. The git program is never run, so no hook, filter or command that a repository names can be."""
