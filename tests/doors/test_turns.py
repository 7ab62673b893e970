import asyncio
import threading

from muniment.gateway.turns import Turns


def test_calls_that_take_long_hold_up_no_other():
    released = threading.Event()

    async def ask():
        turns = Turns()
        slow = [turns.run(lambda: released.wait(30)) for _ in range(4)]
        return await asyncio.gather(*slow, turns.run(released.set))

    assert asyncio.run(ask()) == [True] * 4 + [None]
