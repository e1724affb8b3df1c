"""The distributed store: a MongoDB server, replica set or sharded cluster.

It uses no transaction, since a standalone server has none. Every change of several steps is safe
to interrupt and to repeat.
"""

from linklet.base.errors import StoreError
from linklet.store.mongo.bulk import MongoBulk
from linklet.store.mongo.changes import MongoChanges
from linklet.store.mongo.counters import MongoCounters, MongoLimits
from linklet.store.mongo.database import connect, guarded, location, prompt
from linklet.store.mongo.events import MongoEvents
from linklet.store.mongo.link_query import MongoLinkQuery
from linklet.store.mongo.links import MongoLinks
from linklet.store.mongo.maintenance import MongoChecks, MongoMaintenance
from linklet.store.mongo.outage import Outage
from linklet.store.mongo.parts import MongoParts
from linklet.store.mongo.records import MongoTables
from linklet.store.mongo.rollups import MongoRollups, MongoSalts
from linklet.store.mongo.schema import SITE, prepare
from linklet.store.mongo.trash import MongoTrash
from linklet.store.mongo.users import MongoUsers
from linklet.store.mongo.visit_totals import MongoTotals
from linklet.store.protocols import Store
from linklet.store.reindexing import finish_reindexing


class MongoStore(Store):
    is_local = False

    def __init__(self, address: str) -> None:
        self._db = db = connect(address)
        self._outage = Outage(self._ping)
        tables = MongoTables(db, self._outage)
        self.location = location(address, db)
        self.maintenance = self._maintenance = MongoMaintenance(db)
        self.trash = self._trash = MongoTrash(db, tables)
        self.counters = MongoCounters(db)
        self.links = self._links = MongoLinks(db, tables, self.counters, self._trash)
        self.link_query = MongoLinkQuery(db)
        self.events = MongoEvents(db)
        self.parts = MongoParts(db)
        self.users = self._users = MongoUsers(db, self._outage)
        self.limits = MongoLimits(db, self._outage)
        self.visit_totals = MongoTotals(db)
        self.rollups = MongoRollups(db)
        self.checks = MongoChecks(db)
        self.salts = MongoSalts(db)
        self.bulk = MongoBulk(db, self.tidy)
        self._open_entities(tables)
        try:
            self.site_id, self.is_new = self._prepare()
            finish_reindexing(self)
        except StoreError:
            self.close()
            raise

    def changes(self) -> MongoChanges:
        return MongoChanges(self._db)

    def tidy(self) -> None:
        self._links.sweep()
        self._trash.sweep()
        self._users.sweep()
        self.webhooks.remove_orphans()

    def ping(self) -> None:
        with self._outage.watch():
            self._ping()

    def close(self) -> None:
        self._outage.close()
        self._maintenance.close()
        self._db.client.close()

    @prompt
    def _ping(self) -> None:
        self._db.site.find_one(SITE)

    @guarded
    def _prepare(self) -> tuple[str, bool]:
        return prepare(self._db)
