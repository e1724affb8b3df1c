"""Counters for the metrics, shared by all of a node's processes and kept across restarts.

A process counts in its own memory. Off the request path, it adds the increase to one shared file.
"""

import fcntl
import os
import threading
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import msgspec

# One disk page, written in place: a kill cannot tear it, and it can be written on a full disk.
_FILE_BYTES = 4096

Numbers = dict[str, float]


@contextmanager
def shared_numbers(path: Path) -> Iterator[Numbers]:
    """Read and change a small file of numbers, one process at a time. Raises OSError."""
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    with os.fdopen(os.open(path, os.O_RDWR | os.O_CREAT, 0o600), "r+b", buffering=0) as file:
        fcntl.flock(file, fcntl.LOCK_EX)
        before = file.read()
        try:
            numbers = msgspec.json.decode(before, type=Numbers)
        except (msgspec.DecodeError, UnicodeError):
            numbers = {}
        yield numbers
        after = msgspec.json.encode(numbers).ljust(max(_FILE_BYTES, len(before)))
        if after != before:
            os.pwrite(file.fileno(), after, 0)


class Meters:
    """Counters, each named as its Prometheus sample is, with labels. All must fit in 4 KiB."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._lock = threading.Lock()
        self._sharing = threading.Lock()
        self._totals: Numbers = defaultdict(float)
        self._followed: list[tuple[str, Callable[[], int]]] = []
        self._shared: Numbers = {}

    def add(self, *amounts: tuple[str, float]) -> None:
        """Add to several counters at once, so that a histogram is never seen half updated."""
        with self._lock:
            for name, amount in amounts:
                self._totals[name] += amount

    def follow(self, name: str, total: Callable[[], int]) -> None:
        """Register a counter that is read by calling `total`, for code too hot to call `add`."""
        self._followed.append((name, total))

    def mark(self, name: str, moment: float) -> None:
        with suppress(OSError), shared_numbers(self._path) as numbers:
            numbers[name] = moment

    def share(self) -> None:
        """Add this process's new counts to the shared file. If that fails, a later call does it."""
        with self._sharing, suppress(OSError):
            with self._lock:
                totals = self._totals.copy()
            for name, total in self._followed:
                totals[name] += total()
            if totals != self._shared:
                with shared_numbers(self._path) as numbers:
                    for name, value in totals.items():
                        numbers[name] = numbers.get(name, 0) + (value - self._shared.get(name, 0))
                self._shared = totals

    def read(self) -> Numbers:
        """Return the counts of all processes. Raises OSError."""
        self.share()
        with shared_numbers(self._path) as numbers:
            return numbers
