"""Join what files provide and use by a key, such as a route or an event, as frameworks do when they run.

Nothing here knows a framework. Each is described in data, in `frameworks/` or in the project itself.
"""
