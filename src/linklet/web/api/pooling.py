"""Make parallel creates as one batch. A thread for each costs more than the create itself."""

import asyncio

from starlette.concurrency import run_in_threadpool

from linklet.core.account import User
from linklet.core.errors import LinkletError
from linklet.core.fields import NewLink
from linklet.services.shortener import Shortened, Shortener

_Waiting = list[tuple[NewLink, asyncio.Future[Shortened]]]


class PooledShortener:
    """A create starts at once. Those that the same user sends meanwhile go next, together."""

    def __init__(self, shortener: Shortener) -> None:
        self._shortener = shortener
        self._queues: dict[User, tuple[_Waiting, asyncio.Task[None]]] = {}

    async def shorten(self, user: User, fields: NewLink) -> Shortened:
        if user not in self._queues:
            waiting: _Waiting = []
            self._queues[user] = (waiting, asyncio.create_task(self._work_off(user, waiting)))
        result = asyncio.get_running_loop().create_future()
        self._queues[user][0].append((fields, result))
        # A caller that is cancelled must leave the future for the batch to complete.
        return await asyncio.shield(result)

    async def _work_off(self, user: User, waiting: _Waiting) -> None:
        try:
            while waiting:
                batch = waiting.copy()
                waiting.clear()
                await self._run(user, batch)
        finally:
            del self._queues[user]

    async def _run(self, user: User, batch: _Waiting) -> None:
        items = [fields for fields, _ in batch]
        try:
            outcomes = await run_in_threadpool(self._shortener.shorten_all, user, items)
        except Exception as error:
            for _, result in batch:
                result.set_exception(error)
            return
        for (_, result), outcome in zip(batch, outcomes, strict=True):
            if isinstance(outcome, LinkletError):
                result.set_exception(outcome)
            else:
                result.set_result(outcome)
