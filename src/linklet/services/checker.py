"""Find dead destinations, and flag their links: at once, on request, or on a schedule."""

import logging
from collections import defaultdict
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress

from msgspec.structs import replace

from linklet.core.account import User
from linklet.core.address import SiteAddress
from linklet.core.checks import (
    Checked,
    CheckRun,
    CheckStatus,
    Finding,
    flag_after,
    with_flag,
)
from linklet.core.errors import Conflict, InvalidInput, StoreError
from linklet.core.gate import hides_destination
from linklet.core.link import LinkRecord
from linklet.core.text import parse_tag, tag_key
from linklet.core.times import Clock, to_datetime, to_millisecond
from linklet.services.check_turn import CheckTurn, change_run
from linklet.services.links import Links
from linklet.services.outbound import Outbound
from linklet.services.prober import Prober, spread_by_host
from linklet.services.users import require_admin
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
        outbound: Outbound,
        address: SiteAddress,
        interval: int | None,
        clock: Clock,
    ) -> None:
        self._store = store
        self._links = links
        self._outbound = outbound
        self._address = address
        self._interval = interval
        self._clock = clock

    def check(
        self, admin: User, report: Report, codes: Sequence[str] = (), tag: str | None = None
    ) -> None:
        """Check these links, or this tag's, or all, and wait for it. Links that are left out are
        not reported. Raises Conflict while another check is running."""
        self._require(admin)
        if codes and tag:
            raise InvalidInput("Give either links or a tag, not both.", "tag")
        chosen = [self._links.record(admin, code) for code in codes]
        where = LinkFilter(tag_key=tag_key(parse_tag(tag)) if tag else None)
        turn = CheckTurn(self._store.checks, self._clock)
        if not turn.take():
            raise Conflict("Another check is running. Try again when it has ended.")
        try:
            prober = Prober(self._outbound, self._address, lambda: not turn.is_fresh)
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

    def request(self, admin: User) -> None:
        """Have a server check every link in the background, unless one is doing so."""
        self._require(admin)
        change_run(self._store.checks, lambda run: replace(run, is_pending=True))

    def status(self, admin: User) -> CheckStatus:
        require_admin(admin)
        run = self._store.checks.run()
        finished_at = None if run.finished_at is None else to_datetime(run.finished_at)
        if run.held_until > self._clock():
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
        turn = CheckTurn(self._store.checks, self._clock)
        run = turn.take(self._is_due, is_pending=True)
        if run is None:
            return
        try:
            prober = Prober(
                self._outbound, self._address, lambda: is_stopped() or not turn.is_fresh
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

    def _require(self, admin: User) -> None:
        require_admin(admin)
        if not self._outbound.is_on:
            raise Conflict("This server checks no links: fetch_pages is false.")

    def _is_due(self, run: CheckRun) -> bool:
        if run.is_pending or self._interval is None:
            return run.is_pending
        return run.finished_at is None or self._clock() >= run.finished_at + self._interval

    def _check_page(
        self,
        links: Sequence[LinkRecord],
        turn: CheckTurn,
        prober: Prober,
        report: Report,
        is_stopped: Callable[[], bool] = lambda: False,
    ) -> None:
        by_url = defaultdict(list)
        for link in links:
            if self._is_checkable(link):
                by_url[link.url.partition("#")[0]].append(link)
            else:
                # No later check would clear it.
                self._links.amend(link, lambda old: with_flag(old, None))
        prober.forget_idle_hosts()
        pool = ThreadPoolExecutor(THREADS, "linklet-check")
        try:
            urls = spread_by_host(by_url)
            for future in [pool.submit(self._check_url, url, by_url[url], prober) for url in urls]:
                while not (is_stopped() or wait([future], _POLL_SECONDS).done):
                    turn.renew()
                if is_stopped():
                    return
                turn.renew()
                for checked in future.result():
                    report(checked)
        except BaseException:
            # Or Ctrl-C would wait for every thread to have its turn at a slow host.
            prober.abandon()
            raise
        finally:
            pool.shutdown(cancel_futures=True)

    def _check_url(self, url: str, links: list[LinkRecord], prober: Prober) -> list[Checked]:
        # The page was read a while ago, and a link may since have been changed or protected.
        urls = {link.id: link.url for link in links}
        links = [
            one
            for one in self._store.links.find_all([link.code for link in links])
            if isinstance(one, LinkRecord)
            and one.url == urls.get(one.id)
            and self._is_checkable(one)
        ]
        if not links:
            return []
        finding = prober.probe(url)
        return [checked for link in links if (checked := self._record(link, finding))]

    def _record(self, link: LinkRecord, finding: Finding) -> Checked | None:
        def flagged(old: LinkRecord) -> LinkRecord:
            flag = flag_after(old.extras.flag, finding, self._clock())
            return with_flag(old, flag) if old.url == link.url else old

        stored = self._links.amend(link, flagged)
        if stored is None or stored.url != link.url:
            return None
        flag = None if finding.is_put_off else stored.extras.flag
        return Checked(
            code=link.code,
            short_url=self._address.short_url(link.code),
            url=link.url,
            verdict=flag.state if flag else finding.verdict,
            reason=flag.reason if flag else finding.reason,
        )

    def _is_checkable(self, link: LinkRecord) -> bool:
        is_web = link.url.startswith(("http://", "https://"))
        return is_web and not hides_destination(link, self._clock())
