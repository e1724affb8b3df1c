"""Links as JSON objects, from a file or from another site's API."""

from datetime import datetime
from typing import Any, BinaryIO
from urllib.parse import unquote, urlsplit

import msgspec

from linklet.core.incoming import BadRow, Incoming
from linklet.transfer.reading.hints import Hints


class ItemReader:
    """Reads the items of Shlink, Kutt, YOURLS and others, by the names of their members."""

    def __init__(self, hints: Hints) -> None:
        self._zone = hints.tz

    def read(self, number: int, item: Any) -> Incoming | BadRow:
        def first(*names: str) -> Any:
            return next((item[name] for name in names if item.get(name)), None)

        try:
            short = urlsplit(first("shortUrl", "shorturl", "link"))
            code = first("shortCode", "address") or unquote(short.path.rsplit("/", 1)[-1])
            created = datetime.fromisoformat(first("dateCreated", "created_at", "timestamp"))
            visits = item.get("visitsSummary", {}).get("nonBots")
            return Incoming(
                number,
                item,
                first("longUrl", "target", "url"),
                (f"{code}@{short.hostname}",),
                first("title", "description"),
                tuple(item.get("tags", ())),
                created.replace(tzinfo=created.tzinfo or self._zone).timestamp(),
                clicks=int(visits or first("visit_count", "clicks") or 0),
            )
        except (AttributeError, TypeError, ValueError):
            return BadRow(number, item, "It is not a link.")


class ItemsAside:
    """Writes items as JSONL, each with its reason."""

    def __init__(self, out: BinaryIO) -> None:
        self._out = out

    def add(self, row: BadRow) -> None:
        item = row.raw if isinstance(row.raw, dict) else {"item": row.raw}
        self._out.write(msgspec.json.encode({**item, "import_problem": row.reason}) + b"\n")

    def close(self) -> None:
        self._out.flush()
