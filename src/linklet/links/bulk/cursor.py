"""A bulk job's cursor: where the job continues, and which links its dry run showed."""

import re
import zlib
from base64 import urlsafe_b64decode, urlsafe_b64encode
from dataclasses import dataclass
from itertools import accumulate, pairwise
from typing import Self

from linklet.base.paging import bad_cursor, cursor_of, parse_cursor

MAX_PREVIEWED = 20_000
"""The most links in one step of a dry run, so that its cursor stays small enough to post."""


@dataclass(frozen=True)
class BulkCursor:
    """A job takes links by descending id, starting below `before`. The dry run examined the ids
    from `previewed_to` up. Of those, only the ones in `previewed` may be changed."""

    before: int | None = None
    job: str = ""
    previewed_to: int | None = None
    previewed: frozenset[int] = frozenset()

    @classmethod
    def parse(cls, text: str | None) -> Self:
        if not text:
            return cls()
        found = re.fullmatch(r"(\w+)\.([0-9a-f]{16})?(?:\.(\w+)\.([\w=-]*))?", text, re.ASCII)
        if found is None:
            raise bad_cursor()
        ids = _unpacked(found[4]) if found[3] else frozenset()
        return cls(parse_cursor(found[1]), found[2] or "", parse_cursor(found[3]), ids)

    def __str__(self) -> str:
        text = f"{cursor_of(self.before or 0)}.{self.job}"
        if self.previewed_to is None:
            return text
        ids = sorted(id_ for id_ in self.previewed if id_ < (self.before or 0))
        gaps = " ".join(str(high - low) for low, high in pairwise([0, *ids]))
        packed = urlsafe_b64encode(zlib.compress(gaps.encode())).decode()
        return f"{text}.{cursor_of(self.previewed_to)}.{packed}"

    def takes(self, link_id: int) -> bool:
        return self.previewed_to is None or link_id < self.previewed_to or link_id in self.previewed


def _unpacked(packed: str) -> frozenset[int]:
    try:
        gaps = zlib.decompressobj().decompress(urlsafe_b64decode(packed), 20 * MAX_PREVIEWED)
        return frozenset(accumulate(map(int, gaps.split())))
    except (ValueError, zlib.error):
        raise bad_cursor() from None
