"""The embedded store: one SQLite file in WAL mode, shared by any number of processes."""

from pathlib import Path

from linklet.base.errors import StoreError
from linklet.store.protocols import LinkStore
from linklet.store.reindexing import finish_reindexing
from linklet.store.sqlite.accounts import SqliteAccounts
from linklet.store.sqlite.blocks import SqliteBlocks
from linklet.store.sqlite.bulk import SqliteBulk
from linklet.store.sqlite.changes import SqliteChanges
from linklet.store.sqlite.checks import SqliteChecks
from linklet.store.sqlite.comments import SqliteComments
from linklet.store.sqlite.counters import SqliteCounters
from linklet.store.sqlite.database import Database
from linklet.store.sqlite.events import SqliteEvents
from linklet.store.sqlite.limits import SqliteLimits
from linklet.store.sqlite.link_query import SqliteLinkQuery
from linklet.store.sqlite.links import SqliteLinks
from linklet.store.sqlite.lists import SqliteLists
from linklet.store.sqlite.maintenance import SqliteMaintenance
from linklet.store.sqlite.moderation import SqliteModeration
from linklet.store.sqlite.parts import SqliteParts
from linklet.store.sqlite.rollups import SqliteRollups
from linklet.store.sqlite.salts import FileSalts
from linklet.store.sqlite.schema import migrate
from linklet.store.sqlite.secrets import SqliteSecrets
from linklet.store.sqlite.submissions import SqliteSubmissions
from linklet.store.sqlite.trash import SqliteBulkChanges, SqliteTrash
from linklet.store.sqlite.users import SqliteUsers
from linklet.store.sqlite.versions import SqliteVersions
from linklet.store.sqlite.visit_totals import SqliteTotals
from linklet.store.sqlite.webhooks import SqliteWebhooks


class SqliteStore:
    is_local = True

    def __init__(self, path: Path) -> None:
        _create_privately(path)
        self._database = Database(path)
        try:
            self.is_new = migrate(self._database)
            self._open(path)
            finish_reindexing(self)
        except StoreError:
            self._database.close()
            raise

    def _open(self, path: Path) -> None:
        self.location = str(path)
        self.trash = SqliteTrash(self._database)
        self.bulk_changes = SqliteBulkChanges(self._database)
        self.submissions = SqliteSubmissions(self._database)
        self.maintenance = SqliteMaintenance(self._database)
        self.events = SqliteEvents(self._database)
        self.parts = SqliteParts(self._database)
        self.blocks = SqliteBlocks(self._database)
        self.counters = SqliteCounters(self._database)
        self.links: LinkStore = SqliteLinks(self._database)
        self.link_query = SqliteLinkQuery(self._database)
        self.accounts = SqliteAccounts(self._database)
        self.users = SqliteUsers(self._database)
        self.limits = SqliteLimits(self._database)
        self.secrets = SqliteSecrets(self._database)
        self.comments = SqliteComments(self._database)
        self.versions = SqliteVersions(self._database)
        self.moderation = SqliteModeration(self._database)
        self.visit_totals = SqliteTotals(self._database)
        self.rollups = SqliteRollups(self._database)
        self.lists = SqliteLists(self._database)
        self.webhooks = SqliteWebhooks(self._database)
        self.checks = SqliteChecks(self._database)
        self.salts = FileSalts(path.with_name(f"{path.name}-salts"))
        self.bulk = SqliteBulk(self._database)
        self.site_id: str = self._database.read("SELECT id FROM site")[0][0]

    def changes(self) -> SqliteChanges:
        return SqliteChanges(self._database)

    def tidy(self) -> None:
        """Every write here is one transaction, so nothing is ever left undone."""

    def ping(self) -> None:
        self._database.read("SELECT id FROM site")

    def close(self) -> None:
        self._database.close(keep_log=True)
        self.maintenance.close()


def _create_privately(path: Path) -> None:
    try:
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        # Closing any descriptor of a file drops this process's locks on it, so an existing
        # database is never opened here.
        if not path.exists():
            path.touch(mode=0o600)
    except OSError as error:
        raise StoreError(f"Cannot create the store {path}: {error.strerror}.") from error
