"""What granian does not do about clients that stop reading, done on its sockets.

It gives no access to them, so they are found among this process's descriptors.
"""

import asyncio
import os
import select
import socket
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

STALL_SECONDS = 30
_POLL_SECONDS = 0.02


def drop_stalled_clients() -> None:
    """Have the kernel close a connection whose client takes none of its answer for a while.

    It waits until the worker listens. Connections inherit the option from that socket.
    """
    if sys.platform != "linux":
        return
    while (listener := _find(_listens)) is None:
        time.sleep(_POLL_SECONDS)
    with suppress(OSError), _borrowed(listener) as one:
        one.setsockopt(socket.IPPROTO_TCP, socket.TCP_USER_TIMEOUT, STALL_SECONDS * 1000)


class Connection:
    """A request's connection. Once that is closed, or if it is not found, this does nothing."""

    def __init__(self, client: str, server: str) -> None:
        self._ends = [_address(client), _address(server)]
        self._descriptor = _find(self._is_ours)

    async def wait_for_room(self) -> None:
        """Granian would queue a whole streamed answer in memory for a client that reads none."""
        while self._is_full():
            await asyncio.sleep(_POLL_SECONDS)

    def cut(self) -> None:
        """Granian would end a stream that has failed as if it were whole."""
        with suppress(OSError), self._socket() as one:
            one.shutdown(socket.SHUT_RDWR)

    def _is_full(self) -> bool:
        with suppress(OSError), self._socket() as one:
            poll = select.poll()
            poll.register(one, select.POLLOUT)
            return not poll.poll(0)
        return False

    @contextmanager
    def _socket(self) -> Iterator[socket.socket]:
        if self._descriptor is None:
            raise ConnectionError
        with _borrowed(self._descriptor) as one:
            # The number may have passed to another connection.
            if not self._is_ours(one):
                raise ConnectionError
            yield one

    def _is_ours(self, one: socket.socket) -> bool:
        return [one.getpeername()[:2], one.getsockname()[:2]] == self._ends


def _address(text: str) -> tuple[str, int]:
    host, _, port = text.rpartition(":")
    return host.strip("[]"), int(port)


def _listens(one: socket.socket) -> bool:
    return bool(one.getsockopt(socket.SOL_SOCKET, socket.SO_ACCEPTCONN))


def _find(is_wanted: Callable[[socket.socket], bool]) -> int | None:
    with suppress(OSError):
        for descriptor in map(int, os.listdir("/dev/fd")):  # noqa: PTH208
            with suppress(OSError), _borrowed(descriptor) as one:
                if one.family != socket.AF_UNIX and is_wanted(one):
                    return descriptor
    return None


@contextmanager
def _borrowed(descriptor: int) -> Iterator[socket.socket]:
    """Not a duplicate: closing one of the database's file would drop this process's locks on it."""
    one = socket.socket(fileno=descriptor)
    try:
        yield one
    finally:
        one.detach()
