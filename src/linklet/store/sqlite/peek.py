"""Look at a store without creating or migrating it."""

from contextlib import closing
from pathlib import Path

from linklet.store.sqlite.database import Database
from linklet.store.sqlite.schema import format_of


def site_id_in(path: Path) -> str | None:
    with closing(Database(path)) as database:
        return str(database.read("SELECT id FROM site")[0][0]) if format_of(database) else None
