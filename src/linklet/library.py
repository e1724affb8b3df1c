"""Linklet as a Python library."""

import math
import threading
from collections.abc import Awaitable, Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack
from os import PathLike
from pathlib import Path
from typing import Any, BinaryIO, Literal, Self

from linklet.app import App
from linklet.links.bulk.plans import Action, BulkItem, BulkJob, BulkReport
from linklet.links.fields import LinkEdit
from linklet.links.health import Checked
from linklet.links.versions import Version
from linklet.models.account import FIRST_ADMIN
from linklet.models.link import Link
from linklet.models.trash import DeletedLink
from linklet.models.webhooks import EVENT_TYPES, Webhook
from linklet.redirects.simulation import SimulatedVisitor, Trial
from linklet.settings import Settings
from linklet.transfer.exported import ExportFormat
from linklet.transfer.import_report import ImportedRow, ImportOptions, ImportReport
from linklet.transfer.seeking import seekable
from linklet.webhooks.subscriptions import NewWebhook

AsgiApp = Callable[[Any, Any, Any], Awaitable[None]]


class Linklet:
    """A site's links, managed as its first admin. Safe to share between threads.

    Takes any setting as a keyword, and reads no environment variable or file of settings.
    """

    def __init__(self, **settings: object) -> None:
        self._resources = ExitStack()
        self._app = self._resources.enter_context(App(Settings.parse(settings)))
        self._site: AsgiApp | None = None
        self._lock = threading.Lock()

    def shorten(self, url: str, **fields: object) -> Link:
        """Make a link. Fields: code, domain, title, tags, ttl, expires_at, public, mode, reuse,
        starts_at, max_visits, confirm, disabled, fallback_url, password.

        To steer it: forward_query, forward_path, template, utm, redirect_status, preview, rules
        and split, which `update` takes too.

        Raises InvalidInput or Conflict.
        """
        return self._app.shortener.shorten(FIRST_ADMIN, {"url": url, **fields}).link

    def expand(self, code_or_short_url: str) -> str:
        """The destination, found as a redirect finds it. Counts no visit, and needs no password.

        Raises NotFound or Gone.
        """
        return self._app.links.expand(code_or_short_url)

    def get(self, code_or_short_url: str) -> Link:
        """The link with exactly this code, expired or not. Raises NotFound."""
        return self._app.links.get(FIRST_ADMIN, code_or_short_url)

    def update(self, code_or_short_url: str, **fields: object) -> Link:
        """Change url, or any field of `shorten` but domain and reuse. None clears a field.

        A new `code` renames the link, which keeps the old one as an alias.
        """
        return self._app.editor.update(FIRST_ADMIN, code_or_short_url, LinkEdit.parse(fields))

    def history(self, code_or_short_url: str) -> Sequence[Version]:
        """Who changed what of a link and when, latest first. Raises NotFound."""
        return [*self._app.versions.every(FIRST_ADMIN, code_or_short_url)]

    def restore(self, code_or_short_url: str, version: int) -> Link:
        """Go back to a version. The password and codes stay, and a past expiry is not restored."""
        return self._app.editor.restore(FIRST_ADMIN, code_or_short_url, version)

    def try_link(self, code_or_short_url: str, **visitor: object) -> Trial:
        """Where a visitor would land, and why. Counts no visit.

        Describe them by device, system, language, country, path, query and at (a time).
        """
        return self._app.rule_compiler.trial(
            FIRST_ADMIN, code_or_short_url, SimulatedVisitor.parse(visitor)
        )

    def add_alias(self, code_or_short_url: str, alias: str) -> Link:
        """Give a link one more code. Raises NotFound, InvalidInput or Conflict."""
        return self._app.editor.add_alias(FIRST_ADMIN, code_or_short_url, alias)

    def remove_alias(self, code_or_short_url: str, alias: str) -> Link:
        """The alias answers 410 from now on. The link and its figures stay."""
        return self._app.editor.remove_alias(FIRST_ADMIN, code_or_short_url, alias)

    def delete(self, code_or_short_url: str) -> None:
        """Move a link to the trash. Its code answers 410 from now on."""
        self._app.links.delete(FIRST_ADMIN, code_or_short_url)

    def trash(self) -> Iterator[DeletedLink]:
        """The deleted links, last deleted first, read as the iterator advances."""
        return self._app.trash.every(FIRST_ADMIN)

    def restore_deleted(self, code_or_short_url: str, *, code: str | None = None) -> Link:
        """Bring back the link that was last deleted with this code, under a new `code` if given.

        Raises NotFound, or Conflict if its code is taken.
        """
        trash = self._app.trash
        return trash.restore(FIRST_ADMIN, trash.id_of(FIRST_ADMIN, code_or_short_url), code)

    def empty_trash(self) -> int:
        """Erase every deleted link for good, and return how many there were."""
        return self._app.trash.empty(FIRST_ADMIN, math.inf)

    def list(self, q: str = "", *, tag: str | None = None, flagged: bool = False) -> Iterator[Link]:
        """The links that match, newest first, read as the iterator advances."""
        return self._app.links.every(FIRST_ADMIN, q, tag, flagged)

    def export(
        self,
        format: ExportFormat = "csv",  # noqa: A002
        *,
        q: str = "",
        tag: str | None = None,
        flagged: bool = False,
    ) -> Iterator[str]:
        """The links that match as "csv" or "jsonl", oldest first, in pieces of whole lines."""
        return self._app.exporter.chunks(FIRST_ADMIN, format, q, tag, flagged)

    def bulk(
        self, action: Action, *, each: Callable[[BulkItem], object] | None = None, **fields: object
    ) -> BulkReport:
        """Change every link that matches q, tag and flagged, or with all=True every link.

        Further fields: dry_run; tags, to tag or untag; from_host and to_host, to move; tags and
        to_tag, to rename_tags; job, from a report, to undo. `each` is called for every link that
        is changed or fails.
        """
        return self._app.bulk.run(FIRST_ADMIN, BulkJob.parse({"action": action, **fields}), each)

    def import_file(
        self,
        file: str | PathLike[str] | BinaryIO,
        *,
        dry_run: bool = False,
        overwrite: bool = False,
        keep_domains: bool = False,
        columns: Mapping[str, str] | None = None,
        tz: str | None = None,
        dates: Literal["dmy", "mdy"] | None = None,
        encoding: str | None = None,
        sheet: str | None = None,
        bad_rows: BinaryIO | None = None,
        each: Callable[[ImportedRow], object] | None = None,
    ) -> ImportReport:
        """Import a path or a binary file, as `linklet import` does. Safe to repeat.

        Raises InvalidInput if the file cannot be read as a whole. A bad row is only reported, and
        written to `bad_rows`. `each` is told what became of every row.
        """
        from linklet.transfer.reading import Hints, open_file

        chosen = [f"{name}={column}" for name, column in (columns or {}).items()]
        hints = Hints.parse(columns=chosen, tz=tz, dates=dates, encoding=encoding, sheet=sheet)
        options = ImportOptions(dry_run=dry_run, overwrite=overwrite, keep_domains=keep_domains)
        with seekable(file) as opened:
            name = Path(file).name if isinstance(file, str | PathLike) else "The file"
            source = open_file(opened, name, hints)
            rejects = None if bad_rows is None else lambda: bad_rows
            return self._app.importer.run(FIRST_ADMIN, source, options, each=each, bad_rows=rejects)

    def check_links(self, *codes: str, tag: str | None = None) -> Sequence[Checked]:
        """Check these links, or a tag's, or all, and flag them. Return those that are not alive.

        Raises Conflict while another check is running.
        """
        found = []

        def keep(checked: Checked) -> None:
            if checked.verdict != "alive":
                found.append(checked)

        self._app.checker.check(FIRST_ADMIN, keep, codes, tag)
        return found

    def add_webhook(self, url: str, events: Sequence[str] = EVENT_TYPES) -> Webhook:
        """Have events posted to `url`, by a server or by `asgi()`. Only now is `secret` given."""
        return self._app.webhooks.add(FIRST_ADMIN, NewWebhook.parse({"url": url, "events": events}))

    def webhooks(self) -> Sequence[Webhook]:
        """The webhooks and how their deliveries are going, oldest first."""
        return self._app.webhooks.list(FIRST_ADMIN)

    def retry_webhook(self, webhook_id: str) -> None:
        """Make what is waiting due now, and switch the webhook on if it is off."""
        self._app.webhooks.retry(FIRST_ADMIN, webhook_id)

    def remove_webhook(self, webhook_id: str) -> None:
        """What is waiting for it is never sent. Raises NotFound."""
        self._app.webhooks.remove(FIRST_ADMIN, webhook_id)

    def asgi(self) -> AsgiApp:
        """The whole site, to mount at the path of `base_url`. It counts visits until `close()`."""
        from linklet.web.server.embedded import embedded_site

        with self._lock:
            self._site = self._site or self._resources.enter_context(embedded_site(self._app))
            return self._site

    def close(self) -> None:
        with self._lock:
            self._site = None
            self._resources.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()
