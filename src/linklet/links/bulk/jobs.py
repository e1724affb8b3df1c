"""Run bulk jobs. Each link is changed exactly as by a single edit or delete."""

import dataclasses
import secrets
from collections.abc import Callable, Collection, Iterator, Sequence
from functools import partial

from msgspec.structs import replace

from linklet.accounts.guest_policy import GuestPolicy
from linklet.accounts.policy import may_manage, require_account
from linklet.base.address import SiteAddress
from linklet.base.errors import (
    InvalidInput,
    LinkletError,
    Outdated,
    StoreError,
    quoted,
)
from linklet.base.text import parse_tags, tag_key
from linklet.base.times import Clock
from linklet.links.bulk.cursor import MAX_PREVIEWED, BulkCursor
from linklet.links.bulk.plans import BulkItem, BulkJob, BulkReport, Plan, plan_for
from linklet.links.editor import Editor
from linklet.links.fields import LinkEdit
from linklet.links.links import Links
from linklet.links.trash import Trash
from linklet.models.account import Actor
from linklet.models.bulk_changes import BulkChange
from linklet.models.link import Link, LinkRecord
from linklet.store.protocols import LinkFilter, Store

STEP_SECONDS = 10
LISTED_CHANGES = 20
LISTED_FAILURES = 100
_BATCH = 200

Listener = Callable[[BulkItem], object]
# A link's id, and the function that changes the link.
_Task = tuple[int, Callable[[], BulkItem | None]]


class Bulk:
    """Runs bulk jobs. A job is not a transaction: to finish an interrupted job, run it again."""

    def __init__(
        self,
        store: Store,
        links: Links,
        editor: Editor,
        trash: Trash,
        rescore_tag: Callable[[str], None],
        guest_policy: GuestPolicy,
        address: SiteAddress,
        clock: Clock,
    ) -> None:
        self._store = store
        self._links = links
        self._editor = editor
        self._trash = trash
        self._rescore_tag = rescore_tag
        self._guest_policy = guest_policy
        self._address = address
        self._clock = clock

    def run(
        self,
        user: Actor,
        job: BulkJob,
        each: Listener | None = None,
        only: Collection[str] | None = None,
    ) -> BulkReport:
        """Run a job, or its part for the codes in `only`. `each` gets each change or failure."""
        return self._work(user, job, each, only, lambda report: False)

    def step(self, user: Actor, job: BulkJob) -> BulkReport:
        """Run one request's part of a job: until time is up, or the report or preview is full."""
        deadline = self._clock() + STEP_SECONDS

        def is_full(report: BulkReport) -> bool:
            is_long = job.dry_run and report.changed + report.failed >= MAX_PREVIEWED
            return is_long or self._clock() >= deadline or report.failed >= LISTED_FAILURES

        return self._work(user, job, None, None, is_full)

    def _work(
        self,
        user: Actor,
        job: BulkJob,
        each: Listener | None,
        only: Collection[str] | None,
        is_full: Callable[[BulkReport], bool],
    ) -> BulkReport:
        require_account(user, "Changing many links needs an account. Sign in first.")
        plan, cursor = plan_for(job), BulkCursor.parse(job.cursor)
        report = BulkReport(dry_run=job.dry_run)
        if not job.dry_run:
            self._guest_policy.admit(user)
            cursor = dataclasses.replace(cursor, job=cursor.job or secrets.token_hex(8))
        if job.action == "undo":
            tasks = self._undoing(user, job, cursor)
        else:
            tasks = self._doing(user, job, plan, cursor, only)
        first, last, listed, tags = 0, 0, set[int](), set[str]()
        for link_id, task in tasks:
            if first and is_full(report):
                report.next_cursor = str(dataclasses.replace(cursor, before=last))
                break
            first, last, item = first or link_id, link_id, task()
            _enter(report, item)
            if item:
                listed.add(link_id)
                tags.update(item.tags if job.action == "undo" else ())
                if each:
                    each(item)
        if first:
            floor = last if report.next_cursor else 0
            shown = (floor, frozenset(listed)) if job.dry_run else (None, frozenset())
            report.first_cursor = str(BulkCursor(first + 1, "", *shown))
        if not job.dry_run and job.action != "undo" and (report.changed or job.cursor):
            report.job = cursor.job
        if job.to_tag:
            tags.update(parse_tags(job.tags or ()), parse_tags([job.to_tag]))
        for key in set(map(tag_key, tags)) if listed and not job.dry_run else ():
            self._rescore_tag(key)
        return report

    def _doing(
        self,
        user: Actor,
        job: BulkJob,
        plan: Plan,
        cursor: BulkCursor,
        only: Collection[str] | None,
    ) -> Iterator[_Task]:
        filters = self._filters(user, job)
        job_id = None if job.dry_run else cursor.job
        for link in self._matching(filters, cursor.before):
            is_taken = cursor.takes(link.id) and (only is None or link.code in only)
            yield (
                link.id,
                partial(self._change, user, link, plan if is_taken else _leave, filters, job_id),
            )

    def _undoing(self, user: Actor, job: BulkJob, cursor: BulkCursor) -> Iterator[_Task]:
        job_id, before, stored = job.job or "", cursor.before, self._store.bulk_changes
        newest = stored.page(job_id, None, 1) if job_id.isascii() else []
        if not newest or not may_manage(user, newest[0].user_id):
            raise InvalidInput(
                f"There is no job {quoted(job_id)}, or it is too old to undo.", "job"
            )
        while changes := stored.page(job_id, before, _BATCH):
            for change in changes:
                yield change.link_id, partial(self._undo, user, change, job.dry_run)
            before = changes[-1].link_id

    def _undo(self, user: Actor, change: BulkChange, dry_run: bool) -> BulkItem | None:
        """Undo a job's change to one link. None if already undone, or deleted since an edit."""
        link = next(iter(self._store.links.by_ids([change.link_id])), None)
        deleted = self._store.trash.by_ids([change.link_id]) if change.is_delete else []
        if (subject := deleted[0].link if deleted else link) is None:
            return None
        try:
            if deleted:
                restored = subject if dry_run else self._trash.restore(user, str(subject.id))
                return self._item(restored)
            if not (fields := change.undoing(subject)):
                return None
            edit = LinkEdit.parse(fields)
            return self._item(
                self._editor.save(
                    user, subject.code, edit, seen=subject, dry_run=dry_run, is_admitted=True
                )
            )
        except StoreError:
            raise
        except Outdated:
            return self._undo(user, change, dry_run)
        except LinkletError as error:
            return self._item(subject, str(error))

    def _filters(self, user: Actor, job: BulkJob) -> list[LinkFilter]:
        """The filters that select the job's links. A link need match only one."""
        where = self._links.filter_for(user, job.q or "", job.tag, job.flagged)
        if job.action != "rename_tags":
            return [where]
        return [replace(where, tag_key=tag_key(tag)) for tag in parse_tags(job.tags or ())]

    def _matching(self, filters: Sequence[LinkFilter], before: int | None) -> Iterator[LinkRecord]:
        """The matching links by descending id, so that changes cannot skip or repeat one."""
        while links := self._page(filters, before, _BATCH):
            yield from links
            before = links[-1].id

    def _page(
        self, filters: Sequence[LinkFilter], before: int | None, limit: int
    ) -> list[LinkRecord]:
        found = {
            one.id: one for where in filters for one in self._store.links.page(where, before, limit)
        }
        return [found[id_] for id_ in sorted(found, reverse=True)[:limit]]

    def _change(
        self,
        user: Actor,
        link: LinkRecord,
        plan: Plan,
        filters: Sequence[LinkFilter],
        job_id: str | None,
    ) -> BulkItem | None:
        """Apply the plan to one link. None if it needs no change or no longer matches.

        `job_id` is None in a dry run.
        """
        dry_run = job_id is None
        while (fields := plan(link)) != {}:
            if job_id:
                # Record the change before making it, so that an interrupted job can be undone too.
                change = BulkChange.of(job_id, link, user.id, self._clock(), fields or {})
                self._store.bulk_changes.add(change)
            try:
                if fields is None:
                    self._links.delete(user, link.code, seen=link, dry_run=dry_run)
                    return self._item(link)
                edit = LinkEdit.parse(fields)
                return self._item(
                    self._editor.save(
                        user, link.code, edit, seen=link, dry_run=dry_run, is_admitted=True
                    )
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


def _leave(link: LinkRecord) -> dict[str, object]:
    return {}
