"""The distributed store: a MongoDB server, replica set or sharded cluster.

It uses no transaction, since a standalone server has none. Every change of several steps is safe
to interrupt and to repeat.
"""

from linklet.base.errors import StoreError
from linklet.store.mongo.accounts import MongoAccounts
from linklet.store.mongo.blocks import MongoBlocks
from linklet.store.mongo.bulk import MongoBulk
from linklet.store.mongo.changes import MongoChanges
from linklet.store.mongo.checks import MongoChecks
from linklet.store.mongo.comments import MongoComments
from linklet.store.mongo.counters import MongoCounters
from linklet.store.mongo.database import connect, guarded, location, prompt
from linklet.store.mongo.events import MongoEvents
from linklet.store.mongo.limits import MongoLimits
from linklet.store.mongo.link_query import MongoLinkQuery
from linklet.store.mongo.links import MongoLinks
from linklet.store.mongo.lists import MongoLists
from linklet.store.mongo.maintenance import MongoMaintenance
from linklet.store.mongo.moderation import MongoModeration
from linklet.store.mongo.outage import Outage
from linklet.store.mongo.parts import MongoParts
from linklet.store.mongo.rollups import MongoRollups
from linklet.store.mongo.salts import MongoSalts
from linklet.store.mongo.schema import SITE, prepare
from linklet.store.mongo.secrets import MongoSecrets
from linklet.store.mongo.submissions import MongoSubmissions
from linklet.store.mongo.trash import MongoBulkChanges, MongoTrash
from linklet.store.mongo.users import MongoUsers
from linklet.store.mongo.versions import MongoVersions
from linklet.store.mongo.visit_totals import MongoTotals
from linklet.store.mongo.webhooks import MongoWebhooks
from linklet.store.protocols import LinkStore
from linklet.store.reindexing import finish_reindexing


class MongoStore:
    is_local = False

    def __init__(self, address: str) -> None:
        self._db = db = connect(address)
        self._outage = Outage(self._ping)
        self.location = location(address, db)
        self.maintenance = MongoMaintenance(db)
        self.trash = MongoTrash(db)
        self.bulk_changes = MongoBulkChanges(db)
        self.submissions = MongoSubmissions(db, self._outage)
        self.blocks = MongoBlocks(db)
        self.counters = MongoCounters(db)
        self._links = MongoLinks(db, self.counters, self.trash)
        self.links: LinkStore = self._links
        self.link_query = MongoLinkQuery(db)
        self.events = MongoEvents(db)
        self.parts = MongoParts(db)
        self.accounts = MongoAccounts(db, self._outage)
        self.users = MongoUsers(db, self._outage)
        self.limits = MongoLimits(db, self._outage)
        self.secrets = MongoSecrets(db)
        self.comments = MongoComments(db)
        self.versions = MongoVersions(db)
        self.moderation = MongoModeration(db)
        self.visit_totals = MongoTotals(db)
        self.rollups = MongoRollups(db)
        self.lists = MongoLists(db)
        self.webhooks = MongoWebhooks(db)
        self.checks = MongoChecks(db)
        self.salts = MongoSalts(db)
        self.bulk = MongoBulk(db, self.tidy)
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
        self.trash.sweep()
        self.users.sweep()
        self.webhooks.sweep()

    def ping(self) -> None:
        with self._outage.watch():
            self._ping()

    def close(self) -> None:
        self._outage.close()
        self.maintenance.close()
        self._db.client.close()

    @prompt
    def _ping(self) -> None:
        self._db.site.find_one(SITE)

    @guarded
    def _prepare(self) -> tuple[str, bool]:
        return prepare(self._db)
