"""Run blocking calls in the order in which they came, a few at a time.

Threads that all want the interpreter's lock spend their time handing it round, and starve the indexer. But a slow call
must hold up no other, so it gives up its turn and runs on.
"""

import asyncio
from collections.abc import Callable
from typing import TypeVar

Result = TypeVar("Result")


_TURNS = 2
_TURN_SECONDS = 0.02


class Turns:
    def __init__(self) -> None:
        self._free = asyncio.Semaphore(_TURNS)

    async def run(self, work: Callable[[], Result]) -> Result:
        async with self._free:
            running = asyncio.get_running_loop().run_in_executor(None, work)
            await asyncio.wait([running], timeout=_TURN_SECONDS)
        return await running
