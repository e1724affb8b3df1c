"""The embedded store: one SQLite file in WAL mode, shared by any number of processes."""

from pathlib import Path

from linklet.base.errors import StoreError
from linklet.store.reindexing import finish_reindexing
from linklet.store.sql import SqlStore
from linklet.store.sql.sqlite.bulk import SqliteBulk
from linklet.store.sql.sqlite.database import SqliteDatabase
from linklet.store.sql.sqlite.maintenance import SqliteMaintenance
from linklet.store.sql.sqlite.salts import FileSalts
from linklet.store.sql.sqlite.schema import migrate


class SqliteStore(SqlStore):
    is_local = True

    def __init__(self, path: Path) -> None:
        _create_privately(path)
        self._file = database = SqliteDatabase(path)
        self.location = str(path)
        self.maintenance = self._maintenance = SqliteMaintenance(database)
        self.salts = FileSalts(path.with_name(f"{path.name}-salts"))
        self.bulk = SqliteBulk(database)
        try:
            self.is_new = migrate(database)
            super().__init__(database)
            finish_reindexing(self)
        except StoreError:
            database.close()
            raise

    def close(self) -> None:
        self._file.close(keep_log=True)
        self._maintenance.close()


def _create_privately(path: Path) -> None:
    try:
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        # Closing any descriptor of a file drops this process's locks on it, so an existing
        # database is never opened here.
        if not path.exists():
            path.touch(mode=0o600)
    except OSError as error:
        raise StoreError(f"Cannot create the store {path}: {error.strerror}.") from error
