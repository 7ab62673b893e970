"""Note a file's invocations while it is read.

An outline depends only on its file, so this cannot ask a project's own descriptions what they need. It quotes in full
whatever a built-in description names, and every decorator. Of any other call that starts with a one-word string, it
keeps that word and the names that follow it.
"""
