"""The SQL store. What belongs to one database is in that database's folder: see `dialect`."""

from linklet.store.protocols import ChangeFeed, Store
from linklet.store.sql.accounts import SqlLimits, SqlUsers
from linklet.store.sql.dialect import Database, scalar
from linklet.store.sql.link_query import SqlLinkQuery
from linklet.store.sql.links import SqlEvents, SqlLinks
from linklet.store.sql.parts import SqlParts
from linklet.store.sql.records import SqlTables
from linklet.store.sql.rollups import SqlRollups
from linklet.store.sql.site import SqlChecks, SqlCounters
from linklet.store.sql.trash import SqlTrash
from linklet.store.sql.visit_totals import SqlTotals


class SqlStore(Store):
    """A subclass migrates its database and sets `maintenance`, `bulk`, `salts` before this init."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self.trash = trash = SqlTrash(database)
        self.links = SqlLinks(database, trash)
        self.link_query = SqlLinkQuery(database)
        self.events = SqlEvents(database)
        self.parts = SqlParts(database)
        self.counters = SqlCounters(database)
        self.users = SqlUsers(database)
        self.limits = SqlLimits(database)
        self.visit_totals = SqlTotals(database)
        self.rollups = SqlRollups(database)
        self.checks = SqlChecks(database)
        self._open_entities(SqlTables(database))
        self.site_id = scalar(database, "SELECT id FROM site")

    def changes(self) -> ChangeFeed:
        return self._database.dialect.changes()

    def tidy(self) -> None:
        """Every write here is one transaction, so nothing is ever left undone."""

    def ping(self) -> None:
        self._database.read("SELECT id FROM site")
