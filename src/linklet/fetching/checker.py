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
        """Check these links, or this tag's, or all, and wait for it. Links that are left out are
        not reported. Raises Conflict while another check is running."""
        self._require(admin)
        if codes and tag:
            raise InvalidInput("Give either links or a tag, not both.", "tag")
        chosen = [self._links.record(admin, code) for code in codes]
        where = LinkFilter(tag_key=tag_filter(tag))
        turn = CheckerLock(self._store.checks, self._clock)
        if not turn.take():
            raise Conflict("Another check is running. Try again when it has ended.")
        try:
            prober = Prober(self._http_client, self._address, lambda: not turn.is_fresh)
            if chosen:
                self._check_page(chosen, turn, prober, report)
                return
            before = None
            while links := self._store.links.page(where, before, _PAGE):
                self._check_page(links, turn, prober, report)
                before = links[-1].id
            if not tag:
                turn.renew(finished_at=to_millisecond(self._clock()))
        finally:
            with suppress(StoreError):
                turn.give_up()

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
        """It goes on where the last one was cut short, whichever node that was on."""
        turn = CheckerLock(self._store.checks, self._clock)
        run = turn.take(self._is_due, is_pending=True)
        if run is None:
            return
        try:
            prober = Prober(
                self._http_client, self._address, lambda: is_stopped() or not turn.is_fresh
            )
            before = run.cursor
            while links := self._store.links.page(LinkFilter(), before, _PAGE):
                self._check_page(links, turn, prober, lambda checked: None, is_stopped)
                if is_stopped():
                    return
                turn.renew(cursor=(before := links[-1].id))
            turn.renew(is_pending=False, cursor=None, finished_at=to_millisecond(self._clock()))
        finally:
            turn.give_up()

    def _require(self, admin: Actor) -> None:
        require_admin(admin)
        if not self._http_client.is_on:
            raise Conflict("This server checks no links: fetch_pages is false.")

    def _is_due(self, run: CheckRun) -> bool:
        if run.is_pending or self._interval is None:
            return run.is_pending
        # A run that ended in the future did so before the clock was set back.
        return run.finished_at is None or abs(self._clock() - run.finished_at) >= self._interval

    def _check_page(
        self,
        links: Sequence[LinkRecord],
        turn: CheckerLock,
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
                # No later check would clear it.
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
                    turn.renew()
                if is_stopped():
                    return
                turn.renew()
                if finding := future.result():
                    findings[url] = finding
                for link in by_url[url]:
                    is_done = all(one in findings for one in targets[link.id])
                    if is_done and (checked := self._record(link, targets[link.id], findings)):
                        report(checked)
        except BaseException:
            # Or Ctrl-C would wait for every thread to have its turn at a slow host.
            prober.abandon()
            raise
        finally:
            pool.shutdown(cancel_futures=True)

    def _probe(self, url: str, links: list[LinkRecord], prober: Prober) -> Finding | None:
        # The page was read a while ago, and a link may since have been changed or protected.
        holders, now = self._store.links.find_all([link.code for link in links]), self._clock()
        if any(isinstance(one, LinkRecord) and url in targets_of(one, now) for one in holders):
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
