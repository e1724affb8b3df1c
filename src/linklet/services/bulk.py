"""Change many links, each just as a single edit or delete would."""

import math
from collections.abc import Callable, Iterator, Sequence

from msgspec.structs import replace

from linklet.core.account import User
from linklet.core.address import SiteAddress
from linklet.core.bulk import BulkItem, BulkJob, BulkReport, Plan, plan_for
from linklet.core.errors import LinkletError, StoreError, Unauthorized
from linklet.core.fields import LinkEdit
from linklet.core.guest import Guest
from linklet.core.link import Link, LinkRecord
from linklet.core.paging import cursor_after, cursor_from, parse_cursor
from linklet.core.text import parse_tags, tag_key
from linklet.core.times import Clock
from linklet.services.editor import Editor
from linklet.services.links import Links
from linklet.services.ranking import Ranking
from linklet.store.protocols import LinkFilter, LinkStore

STEP_SECONDS = 10
LISTED_CHANGES = 20
LISTED_FAILURES = 100
_BATCH = 200

Listener = Callable[[BulkItem], object]


class Bulk:
    """A job is no transaction. One that was cut short is finished by running it again."""

    def __init__(
        self,
        store: LinkStore,
        links: Links,
        editor: Editor,
        ranking: Ranking,
        address: SiteAddress,
        clock: Clock,
    ) -> None:
        self._store = store
        self._links = links
        self._editor = editor
        self._ranking = ranking
        self._address = address
        self._clock = clock

    def run(self, user: User, job: BulkJob, each: Listener | None = None) -> BulkReport:
        """The whole job. `each` is told of every link that is changed or fails."""
        return self._work(user, job, each, math.inf, math.inf)

    def step(self, user: User, job: BulkJob) -> BulkReport:
        """As much as fits one request, and as its report can list every failure of."""
        return self._work(user, job, None, self._clock() + STEP_SECONDS, LISTED_FAILURES)

    def _work(
        self, user: User, job: BulkJob, each: Listener | None, deadline: float, max_failed: float
    ) -> BulkReport:
        if isinstance(user, Guest):
            raise Unauthorized("Changing many links needs an account. Sign in first.")
        plan, filters = plan_for(job), self._filters(user, job)
        report = BulkReport(dry_run=job.dry_run)
        done, touches_public = None, False
        for link in self._matching(filters, parse_cursor(job.cursor)):
            if done is None:
                report.first_cursor = cursor_from(link)
            elif self._clock() >= deadline or report.failed >= max_failed:
                report.next_cursor = cursor_after(done)
                break
            item, done = self._change(user, link, plan, filters, job.dry_run), link
            _enter(report, item)
            if item:
                touches_public |= link.public
                if each:
                    each(item)
        if job.to_tag and touches_public and not job.dry_run:
            for tag in (*parse_tags(job.tags or ()), *parse_tags([job.to_tag])):
                self._ranking.rescore_tag(tag_key(tag))
        return report

    def _filters(self, user: User, job: BulkJob) -> list[LinkFilter]:
        """The job is for the links that match any of them."""
        where = self._links.filter_for(user, job.q or "", job.tag, job.flagged)
        if job.action != "rename_tags":
            return [where]
        return [replace(where, tag_key=tag_key(tag)) for tag in parse_tags(job.tags or ())]

    def _matching(self, filters: Sequence[LinkFilter], before: int | None) -> Iterator[LinkRecord]:
        """Newest first and by id, so that the changes themselves cannot skip or repeat a link."""
        while links := self._page(filters, before, _BATCH):
            yield from links
            before = links[-1].id

    def _page(
        self, filters: Sequence[LinkFilter], before: int | None, limit: int
    ) -> list[LinkRecord]:
        found = {one.id: one for where in filters for one in self._store.page(where, before, limit)}
        return [found[id_] for id_ in sorted(found, reverse=True)[:limit]]

    def _change(
        self, user: User, link: LinkRecord, plan: Plan, filters: Sequence[LinkFilter], dry_run: bool
    ) -> BulkItem | None:
        """None if the link needs no change, or no longer matches."""
        while (fields := plan(link)) != {}:
            try:
                if fields is None:
                    self._links.delete(user, link.code, seen=link, dry_run=dry_run)
                    return self._item(link)
                edit = LinkEdit.parse(fields)
                return self._item(
                    self._editor.update(user, link.code, edit, seen=link, dry_run=dry_run)
                )
            except StoreError:
                raise
            except LinkletError as error:
                # The refusal may only mean that someone else has changed the link meanwhile.
                current = next(iter(self._page(filters, link.id + 1, 1)), None)
                if current is None or current.id != link.id:
                    return None
                if current.version == link.version:
                    return self._item(link, str(error))
                link = current
        return None

    def _item(self, link: Link | LinkRecord, error: str | None = None) -> BulkItem:
        short_url = self._address.short_url(link.code)
        return BulkItem(
            code=link.code, short_url=short_url, url=link.url, tags=list(link.tags), error=error
        )


def _enter(report: BulkReport, item: BulkItem | None) -> None:
    if item is None:
        report.unchanged += 1
    elif item.error:
        report.failed += 1
        if report.failed <= LISTED_FAILURES:
            report.failures.append(item)
    else:
        report.changed += 1
        if report.changed <= LISTED_CHANGES:
            report.changes.append(item)
