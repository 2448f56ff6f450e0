import asyncio
import threading
from functools import partial

import pytest

from scrubgym.server.turns import Turns


def test_each_caller_gets_its_own_result_or_error():
    async def main():
        turns = Turns(4)
        calls = [turns.run(partial([0, 10, 20].__getitem__, place)) for place in (2, 7, 1)]
        return await asyncio.gather(*calls, return_exceptions=True)

    first, failed, last = asyncio.run(main())
    assert (first, type(failed), last) == (20, IndexError, 10)


def test_jobs_that_are_stuck_hold_up_neither_those_before_nor_those_after():
    release = threading.Event()

    async def main():
        turns = Turns(4)
        stuck = partial(release.wait, 60)
        jobs = (lambda: "before", stuck, stuck, lambda: "after")
        before, *slow, after = (asyncio.create_task(turns.run(job)) for job in jobs)
        assert (await before, await after) == ("before", "after")
        assert not any(call.done() for call in slow)
        release.set()
        assert await asyncio.gather(*slow) == [True, True]

    asyncio.run(main())


def test_a_caller_that_gives_up_takes_no_other_with_it():
    release = threading.Event()

    async def main():
        turns = Turns(1)
        gone = asyncio.create_task(turns.run(partial(release.wait, 60)))
        staying = asyncio.create_task(turns.run(lambda: "answered"))
        await asyncio.sleep(0)
        gone.cancel()
        release.set()
        with pytest.raises(asyncio.CancelledError):
            await gone
        assert await asyncio.wait_for(staying, 60) == "answered"

    asyncio.run(main())
