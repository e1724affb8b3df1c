"""Build the store and the services from the settings. Nothing else wires things together."""

import time
from typing import Self

from linklet.core.address import SiteAddress
from linklet.core.times import Clock
from linklet.services.accounts import Accounts
from linklet.services.generators import ReadableCodes
from linklet.services.links import Links
from linklet.services.lookup import Lookup
from linklet.services.resolver import Resolver
from linklet.services.shortener import Shortener
from linklet.settings import Settings
from linklet.store.opening import open_store
from linklet.visits.batches import SpoolReader
from linklet.visits.fold import Fold
from linklet.visits.recorder import Recorder
from linklet.visits.shares import Shares
from linklet.visits.spool import SpoolWriter


class App:
    def __init__(self, settings: Settings, clock: Clock = time.time) -> None:
        self.settings = settings
        self.clock = clock
        self.address = SiteAddress(settings.base_url)
        self.store = store = open_store(settings.store, settings.data_dir)
        # Spooled link ids belong to one store, whatever else has used this folder.
        self._spool_folder = settings.data_dir / "spool" / store.site_id

        self.accounts = Accounts(store.accounts, self.address, clock)
        self.lookup = Lookup(store.links, settings, self.address)
        self.links = Links(store, settings, self.address, self.lookup, clock)
        generator = ReadableCodes(settings.code_length)
        self.shortener = Shortener(store, self.links, self.lookup, generator, Shares(store), clock)
        self.fold = Fold(store, SpoolReader(self._spool_folder))

    def new_resolver(self) -> Resolver:
        resolver = Resolver(self.lookup, self.store.changes(), self.settings.cache_mb << 20)
        self.links.on_change = resolver.forget
        return resolver

    def new_recorder(self) -> Recorder:
        return Recorder(SpoolWriter(self._spool_folder, self.settings.spool_mb << 20))

    def close(self) -> None:
        self.store.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()
