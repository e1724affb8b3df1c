"""Deal with clients that stop reading, which granian does not do.

Granian gives no access to its sockets, so they are looked up among this process's descriptors.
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
    """Have the kernel close a connection whose client reads nothing for `STALL_SECONDS`.

    Blocks until the worker listens, since connections inherit the option from the listening socket.
    """
    if sys.platform != "linux":
        return
    while (listener := _find(_listens)) is None:
        time.sleep(_POLL_SECONDS)
    with suppress(OSError), _borrowed(listener) as one:
        one.setsockopt(socket.IPPROTO_TCP, socket.TCP_USER_TIMEOUT, STALL_SECONDS * 1000)


class Connection:
    """The socket of one request. If it is closed or cannot be found, the methods do nothing."""

    def __init__(self, client: str, server: str) -> None:
        self._ends = [(host_of(end), int(end.rpartition(":")[2])) for end in (client, server)]
        self._descriptor = _find(self._is_ours)

    async def wait_for_room(self) -> None:
        """Wait until the socket can be written to, or granian would queue a stream in memory."""
        while self._is_full():
            await asyncio.sleep(_POLL_SECONDS)

    def cut(self) -> None:
        """Break the connection. Granian would end a failed stream as if it were complete."""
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
            # The descriptor may have been reused for another connection.
            if not self._is_ours(one):
                raise ConnectionError
            yield one

    def _is_ours(self, one: socket.socket) -> bool:
        return [one.getpeername()[:2], one.getsockname()[:2]] == self._ends


def host_of(address: str) -> str:
    """Return the host of granian's `host:port` or `[host]:port`."""
    return address.rpartition(":")[0].strip("[]")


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
    """Wrap a descriptor as a socket, and leave it open afterwards.

    It is not duplicated: it may be the database's file, and closing a duplicate of that would drop
    this process's locks on the file.
    """
    one = socket.socket(fileno=descriptor)
    try:
        yield one
    finally:
        one.detach()
