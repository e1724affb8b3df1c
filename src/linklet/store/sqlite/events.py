"""The event stream. An event is inserted in the transaction that makes its change."""

from collections.abc import Sequence

import apsw
import msgspec
from msgspec.structs import asdict

from linklet.models.events import Event
from linklet.store.sqlite.database import IN_LIST, Database, as_list

_FIELDS = Event.__struct_fields__
_COLUMNS = ", ".join(_FIELDS)


class SqliteEvents:
    def __init__(self, database: Database) -> None:
        self._database = database

    def all(self) -> list[Event]:
        rows = self._database.read(f"SELECT {_COLUMNS} FROM events ORDER BY at")
        found = [dict(zip(_FIELDS, row, strict=True)) for row in rows]
        return [
            msgspec.convert(one | {"changes": msgspec.json.decode(one["changes"])}, Event)
            for one in found
        ]

    def remove(self, events: Sequence[Event]) -> None:
        ids = as_list([event.id for event in events])
        self._database.execute(f"DELETE FROM events WHERE id IN {IN_LIST}", (ids,))


def add_event(db: apsw.Connection, event: Event | None, link_id: int) -> None:
    if event:
        values = asdict(event) | {"link_id": link_id, "changes": as_list(event.changes)}
        marks = ", ".join(f":{name}" for name in _FIELDS)
        db.execute(f"INSERT INTO events ({_COLUMNS}) VALUES ({marks})", values)
