"""The web and MCP libraries take a second to import, so the engine imports them only when a request needs them.

Their modules import one another in circles. Two threads that enter such a circle at different places deadlock, and
Python then fails one of them. So every late import of a module that uses these libraries holds this lock.
"""

import threading

IMPORT_LOCK = threading.Lock()
