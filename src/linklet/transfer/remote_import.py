"""Download the links of a running shortener through its API, as a source for an import.

These APIs page by position, in an order that has ties, while links come and go. So pages are read
newest first, where a new link can only cause a repeat and not a gap, and the result is compared
with the site's own count.
"""

import re
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from math import ceil
from tempfile import TemporaryFile
from typing import BinaryIO

import msgspec

from linklet.base.destination import Destination
from linklet.transfer.incoming import BadRow, Incoming, RejectWriter
from linklet.transfer.old_site import OldSite, OldSiteFailed
from linklet.transfer.reading import Hints, ItemReader
from linklet.transfer.remote_apis import APIS, Api, Item
from linklet.transfer.remote_rules import rules_of

MAX_LINKS = 5_000_000
_MAX_NOTES = 1000
# Links with the same date can swap places between requests, and be missed at a page boundary. So
# further passes move the boundaries. Each is (how much smaller pages are, whether sorted by date).
_PASSES = ((0, True), (3, True), (0, False), (7, False))

Progress = Callable[[int, int], object]


class Download:
    """A site's links, without repeats. They are kept in a file, and iterated oldest first."""

    def __init__(self, api: Api, file: BinaryIO) -> None:
        self.api = api
        self._file = file
        self._starts: list[int] = []
        self._seen: set[int] = set()
        self._total = 0

    def __len__(self) -> int:
        return len(self._seen)

    def __iter__(self) -> Iterator[Item]:
        for start in reversed(self._starts):
            self._file.seek(start)
            yield from reversed(msgspec.json.decode(self._file.readline()))

    @property
    def missing(self) -> int:
        """How many links the site counts but never returned."""
        return max(0, self._total - len(self))

    def fetch(self, progress: Progress | None) -> None:
        for attempt, (shrink, by_date) in enumerate(_PASSES):
            for items in self._pages(self.api.page_size - shrink, by_date):
                self._keep(items)
                if progress:
                    progress(len(self), self._total)
                if attempt and not self.missing:
                    break
            if not self.missing:
                break

    def _pages(self, size: int, by_date: bool) -> Iterator[list[Item]]:
        number, last = 0, None
        while True:
            page = self.api.page(number, size, by_date=by_date)
            if page.total > MAX_LINKS:
                raise OldSiteFailed(f"The site has over {MAX_LINKS:,} links. Import a file.")
            self._total = page.total
            yield page.items
            if number and last and page.total < last.total:
                # Each deleted link may have shifted an unread link onto a page already read.
                number = max(0, number - ceil((last.total - page.total) / size))
            elif not page.items or (number + 1) * size >= page.total:
                return
            else:
                number += 1
            last = page

    def _keep(self, items: list[Item]) -> None:
        new = []
        for item in items:
            identity = [item.get(name) for name in self.api.identity]
            # Remember a hash, which takes a third of the memory of a code.
            key = hash(repr(identity if any(identity) else item))
            if key not in self._seen:
                self._seen.add(key)
                self.api.complete(item)
                new.append(item)
        if new:
            self._starts.append(self._file.tell())
            self._file.write(msgspec.json.encode(new) + b"\n")


@contextmanager
def download(
    product: str,
    address: str,
    token: str,
    progress: Progress | None = None,
    sleep: Callable[[float], object] = time.sleep,
) -> Iterator[Download]:
    """Download every link before any is imported, so that a failure changes nothing."""
    api = APIS[product]
    site = OldSite(re.sub(rf"(?<!/)(?:{api.ending})/?\Z", "", address.strip()), sleep)
    with TemporaryFile() as file:
        items = Download(api(site, token), file)
        items.fetch(progress)
        yield items


class Pulled:
    """A download as an import's `Source`. Each rule that cannot be imported adds a note."""

    suffix = ".jsonl"

    def __init__(self, items: Download, hints: Hints, destination: Destination) -> None:
        self.name = f"{items.api.name} at {items.api.site.url}"
        self.notes = list(items.api.notes)
        self.warnings = list(items.api.warnings)
        self.total = len(items)
        self._items = items
        self._reader = ItemReader(hints)
        self._destination = destination

    def __iter__(self) -> Iterator[Incoming | BadRow]:
        lost = 0
        for number, item in enumerate(self._items, 1):
            rules, reasons = rules_of(item, self._destination)
            if rules:
                # Stored in the item, so that a file of bad rows keeps the rules.
                item["rules"] = rules
            for reason in reasons:
                if (lost := lost + 1) <= _MAX_NOTES:
                    self.notes.append(reason)
            yield self._reader.read(number, item)
        if lost > _MAX_NOTES:
            self.notes.append(f"{lost - _MAX_NOTES:,} more rules were left behind.")

    def write_rejected(self, out: BinaryIO) -> RejectWriter:
        return self._reader.write_rejected(out)
