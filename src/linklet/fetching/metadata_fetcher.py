"""Fetch a destination in the background, for its title and for whether it may be framed."""

import logging
import threading
from collections import deque

from linklet.base.errors import Conflict, StoreError, TooManyRequests
from linklet.base.times import Clock
from linklet.fetching.http_client import MAX_SECONDS, RequestFailed, SafeHttpClient
from linklet.fetching.page_metadata import can_be_framed, page_title
from linklet.links.health import with_fetched
from linklet.links.links import Links
from linklet.links.lookup import Lookup
from linklet.links.restrictions import hides_destination
from linklet.models.account import Actor
from linklet.models.link import LinkRecord
from linklet.store.protocols import LinkStore

MAX_PENDING = 256
THREADS = 4
_HEADERS = {"accept": "text/html,application/xhtml+xml,*/*;q=0.8"}

log = logging.getLogger(__name__)


class MetadataFetcher:
    """A queue of fetches. Threads run only while there is work, and `close` drops the queue."""

    def __init__(
        self,
        store: LinkStore,
        links: Links,
        lookup: Lookup,
        http_client: SafeHttpClient,
        site_url: str,
        clock: Clock,
    ) -> None:
        self._store = store
        self._links = links
        self._lookup = lookup
        self._http_client = http_client
        self._site_url = site_url
        self._clock = clock
        self._queue: deque[tuple[LinkRecord, bool]] = deque()
        self._pending: set[tuple[int, str]] = set()
        self._threads = 0
        self._is_closed = False
        self._lock = threading.Lock()

    @property
    def pending(self) -> int:
        """How many fetches are waiting or in flight in this process."""
        return len(self._pending)

    def request(self, link: LinkRecord, *, again: bool = False) -> None:
        """Queue a fetch of the destination, unless it was fetched. Never waits and never raises.

        With the queue full nothing is recorded, so a later request tries again.
        """
        is_due = again or link.extras.can_be_framed is None
        if self._http_client.is_on and is_due and not hides_destination(link, self._clock()):
            self._enqueue(link, again)

    def request_as(self, user: Actor, code: str) -> None:
        """Queue a new fetch for the link's owner or an admin. Raises if it cannot be queued."""
        link = self._lookup.live(self._links.record(user, code).code, self._clock())
        if link.restrictions.is_guarded:
            raise Conflict("The destination of a protected or limited link is never fetched.")
        if not self._http_client.is_on:
            raise Conflict("This server fetches no pages: fetch_pages is false.")
        if not self._enqueue(link, again=True):
            raise TooManyRequests("Too many pages are waiting to be fetched.", MAX_SECONDS)

    def close(self) -> None:
        with self._lock:
            self._is_closed = True
            self._queue.clear()

    def _enqueue(self, link: LinkRecord, again: bool) -> bool:
        with self._lock:
            if (link.id, link.url) in self._pending:
                return True
            if self._is_closed or len(self._pending) >= MAX_PENDING:
                return False
            if self._threads < THREADS:
                try:
                    threading.Thread(target=self._work, name="linklet-fetch", daemon=True).start()
                except RuntimeError:  # The system has no thread left.
                    return False
                self._threads += 1
            self._pending.add((link.id, link.url))
            self._queue.append((link, again))
            return True

    def _work(self) -> None:
        while True:
            with self._lock:
                if not self._queue:
                    self._threads -= 1
                    return
                link, again = self._queue.popleft()
            try:
                self._fetch(link, again)
            except StoreError as error:
                if not self._is_closed:
                    log.error("A fetched page was not recorded: %s", error)
            except Exception:
                log.exception("A fetched page was not recorded.")
            with self._lock:
                self._pending.remove((link.id, link.url))

    def _fetch(self, link: LinkRecord, again: bool) -> None:
        # Another worker may have fetched it since the caller read it.
        stored = self._current(link)
        if stored is None or not (again or stored.extras.can_be_framed is None):
            return
        # Record no result, so that the link is fetched if it becomes visible again.
        if hides_destination(stored, self._clock()) or self._lookup.is_blocked(stored):
            return
        title, is_framable = self._read(link)
        while not self._is_closed and (stored := self._current(link)):
            new = with_fetched(stored, title, is_framable)
            if new == stored or self._store.update(stored, new):
                return

    def _read(self, link: LinkRecord) -> tuple[str | None, bool]:
        try:
            answer = self._http_client.request(link.url, headers=_HEADERS)
            return page_title(answer), can_be_framed(answer, self._site_url)
        except RequestFailed as error:
            log.debug("The page of %s was not fetched: %s", link.code, error)
        except StoreError:
            raise
        except Exception:
            # Record a result anyway, or each view of the link would repeat the failing fetch.
            log.exception("The page of %s could not be read.", link.code)
        return None, False

    def _current(self, link: LinkRecord) -> LinkRecord | None:
        """Return the link as it is stored now, or None if it is gone or its destination changed."""
        stored = self._store.find(link.code)
        if isinstance(stored, LinkRecord) and (stored.id, stored.url) == (link.id, link.url):
            return stored
        return None
