"""Find dead destinations, and flag their links: at once, on request, or on a schedule."""

import logging
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress

from msgspec.structs import replace

from linklet.accounts.policy import require_admin
from linklet.base.address import SiteAddress
from linklet.base.errors import Conflict, InvalidInput, StoreError
from linklet.base.text import tag_filter
from linklet.base.times import Clock, optional_datetime, to_millisecond
from linklet.fetching.checker_lock import CheckerLock, change_run, is_held
from linklet.fetching.http_client import SafeHttpClient
from linklet.fetching.prober import Prober, spread_by_host
from linklet.links.health import (
    Checked,
    CheckStatus,
    Finding,
    flag_after,
    targets_of,
    with_flag,
    worst,
)
from linklet.links.links import Links
from linklet.links.lookup import read_again
from linklet.models.account import Actor
from linklet.models.checks import CheckRun
from linklet.models.link import LinkRecord
from linklet.store.protocols import LinkFilter, Store

THREADS = 8
_PAGE = 200
_POLL_SECONDS = 2

Report = Callable[[Checked], None]

log = logging.getLogger(__name__)


class Checker:
    def __init__(
        self,
        store: Store,
        links: Links,
        http_client: SafeHttpClient,
        address: SiteAddress,
        interval: int | None,
        clock: Clock,
    ) -> None:
        self._store = store
        self._links = links
        self._http_client = http_client
        self._address = address
        self._interval = interval
        self._clock = clock

    def check(
        self, admin: Actor, report: Report, codes: Sequence[str] = (), tag: str | None = None
    ) -> None:
        """Check these links, or a tag's links, or all links, and return when that is done.

        Links with no destination to check are not reported. Raises Conflict while another check is
        running.
        """
        self._require(admin)
        if codes and tag:
            raise InvalidInput("Give either links or a tag, not both.", "tag")
        chosen = [self._links.record(admin, code) for code in codes]
        where = LinkFilter(tag_key=tag_filter(tag))
        lock = CheckerLock(self._store.checks, self._clock)
        if not lock.take():
            raise Conflict("Another check is running. Try again when it has ended.")
        try:
            prober = Prober(self._http_client, self._address, lambda: not lock.is_fresh)
            if chosen:
                self._check_page(chosen, lock, prober, report)
                return
            before = None
            while links := self._store.links.page(where, before, _PAGE):
                self._check_page(links, lock, prober, report)
                before = links[-1].id
            if not tag:
                lock.renew(finished_at=to_millisecond(self._clock()))
        finally:
            with suppress(StoreError):
                lock.give_up()

    def request(self, admin: Actor) -> None:
        """Have a server check every link in the background, unless one is doing so."""
        self._require(admin)
        change_run(self._store.checks, lambda run: replace(run, is_pending=True))

    def status(self, admin: Actor) -> CheckStatus:
        require_admin(admin)
        run = self._store.checks.run()
        finished_at = optional_datetime(run.finished_at)
        if is_held(run, self._clock()):
            return CheckStatus("running", finished_at)
        return CheckStatus("waiting" if self._is_due(run) else "idle", finished_at)

    def run(self, stopped_within: Callable[[float], bool]) -> None:
        is_failing = False
        while not stopped_within(_POLL_SECONDS):
            try:
                self.check_if_due(lambda: stopped_within(0))
                is_failing = False
            except (StoreError, Conflict) as error:
                if not is_failing:
                    log.error("The check for dead links waits: %s", error)
                is_failing = True

    def check_if_due(self, is_stopped: Callable[[], bool] = lambda: False) -> None:
        """Run a scheduled or requested check. It resumes an interrupted one, from any node."""
        lock = CheckerLock(self._store.checks, self._clock)
        run = lock.take(self._is_due, is_pending=True)
        if run is None:
            return
        try:
            prober = Prober(
                self._http_client, self._address, lambda: is_stopped() or not lock.is_fresh
            )
            before = run.cursor
            while links := self._store.links.page(LinkFilter(), before, _PAGE):
                self._check_page(links, lock, prober, lambda checked: None, is_stopped)
                if is_stopped():
                    return
                lock.renew(cursor=(before := links[-1].id))
            lock.renew(is_pending=False, cursor=None, finished_at=to_millisecond(self._clock()))
        finally:
            lock.give_up()

    def _require(self, admin: Actor) -> None:
        require_admin(admin)
        if not self._http_client.is_on:
            raise Conflict("This server checks no links: fetch_pages is false.")

    def _is_due(self, run: CheckRun) -> bool:
        if run.is_pending or self._interval is None:
            return run.is_pending
        # `abs`, because the last run ends in the future if the clock has been set back.
        return run.finished_at is None or abs(self._clock() - run.finished_at) >= self._interval

    def _check_page(
        self,
        links: Sequence[LinkRecord],
        lock: CheckerLock,
        prober: Prober,
        report: Report,
        is_stopped: Callable[[], bool] = lambda: False,
    ) -> None:
        targets = {link.id: targets_of(link, self._clock()) for link in links}
        by_url = defaultdict(list)
        for link in links:
            for url in targets[link.id]:
                by_url[url].append(link)
            if not targets[link.id]:
                # The link is no longer checked, so clear any old result now.
                self._links.amend(link, lambda old: with_flag(old, None))
        prober.forget_idle_hosts()
        pool = ThreadPoolExecutor(THREADS, "linklet-check")
        try:
            futures = {
                url: pool.submit(self._probe, url, by_url[url], prober)
                for url in spread_by_host(by_url)
            }
            findings: dict[str, Finding] = {}
            for url, future in futures.items():
                while not (is_stopped() or wait([future], _POLL_SECONDS).done):
                    lock.renew()
                if is_stopped():
                    return
                lock.renew()
                if finding := future.result():
                    findings[url] = finding
                for link in by_url[url]:
                    is_done = all(one in findings for one in targets[link.id])
                    if is_done and (checked := self._record(link, targets[link.id], findings)):
                        report(checked)
        except BaseException:
            # Otherwise Ctrl-C would wait for every thread that is queued for a slow host.
            prober.abandon()
            raise
        finally:
            pool.shutdown(cancel_futures=True)

    def _probe(self, url: str, links: list[LinkRecord], prober: Prober) -> Finding | None:
        # These links were read a while ago, and may since have been changed or protected.
        current, now = self._store.links.find_all([link.code for link in links]), self._clock()
        if any(isinstance(one, LinkRecord) and url in targets_of(one, now) for one in current):
            return prober.probe(url)
        return None

    def _record(
        self, link: LinkRecord, targets: Mapping[str, str], findings: Mapping[str, Finding]
    ) -> Checked | None:
        url, finding = worst(link, {targets[one]: findings[one] for one in targets})
        now = self._clock()

        def flagged(old: LinkRecord) -> LinkRecord:
            flag = flag_after(old.extras.flag, finding, now)
            return with_flag(old, flag) if targets_of(old, now) == targets else old

        current = read_again(self._store.links, link.code, link.id)
        stored = current and self._links.amend(current, flagged)
        if stored is None or targets_of(stored, now) != targets:
            return None
        flag = None if finding.is_put_off else stored.extras.flag
        return Checked(
            code=stored.code,
            short_url=self._address.short_url(stored.code),
            url=url,
            verdict=flag.state if flag else finding.verdict,
            reason=flag.reason if flag else finding.reason,
        )
