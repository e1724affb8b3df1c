"""Reports, the admins' queue of them, and bans."""

import hashlib
import re
from collections import defaultdict

from linklet.core.account import ANONYMOUS_ID, User
from linklet.core.errors import InvalidInput, NotFound, Unauthorized
from linklet.core.forwarding import origin_of
from linklet.core.gate import fallback
from linklet.core.guest import identity
from linklet.core.hosts import parse_host
from linklet.core.link import LinkRecord
from linklet.core.social import Ban, BanRecord, CommentRecord, Report, ReportRecord, Verdict
from linklet.core.text import parse_line
from linklet.core.times import Clock, to_datetime, to_millisecond
from linklet.services import comments
from linklet.services.access import Access
from linklet.services.blocklist import Blocklist
from linklet.services.links import Links
from linklet.services.users import Users, require_admin
from linklet.store.protocols import Store

MAX_REASON_LENGTH = 500
_OLDEST_REPORTS = 1000
_SHOWN_CASES = 25
_SHOWN_REASONS = 3
_SHOWN_BANS = 1000
_CAUSE_LENGTH = 80


class Moderation:
    """A case is a link or comment with reports. Its id is the link's id and the comment's, or 0."""

    def __init__(
        self,
        store: Store,
        links: Links,
        comments: comments.Comments,
        users: Users,
        access: Access,
        blocklist: Blocklist,
        clock: Clock,
    ) -> None:
        self._store = store
        self._links = links
        self._comments = comments
        self._users = users
        self._access = access
        self._blocklist = blocklist
        self._clock = clock

    def subject(
        self, user: User, code: str, comment_id: int | None
    ) -> tuple[LinkRecord, CommentRecord | None]:
        """What `user` would report."""
        if not self._access.may_report(user):
            raise Unauthorized("This site is private. Sign in to report something.")
        if comment_id is None:
            return self._links.visible(user, code), None
        return self._comments.find(user, code, comment_id)

    def report(self, user: User, code: str, comment_id: int | None, reason: str) -> None:
        """Someone's second report of one thing takes the place of their first."""
        link, _ = self.subject(user, code, comment_id)
        reason = parse_line(reason, "reason", MAX_REASON_LENGTH)
        self._access.admit(user)
        name = f"{link.id} {comment_id} {identity(user)}".encode()
        report_id = hashlib.blake2b(name, digest_size=12).hexdigest()
        now = to_millisecond(self._clock())
        self._store.moderation.add_report(
            ReportRecord(report_id, link.id, comment_id or 0, now, reason)
        )

    def is_waiting_for(self, user: User) -> bool:
        return user.admin and bool(self._store.moderation.reports(1))

    def queue(self, admin: User) -> list[Report]:
        """The oldest cases."""
        require_admin(admin)
        cases: dict[tuple[int, int], list[ReportRecord]] = defaultdict(list)
        for report in self._store.moderation.reports(_OLDEST_REPORTS):
            cases[report.link_id, report.comment_id].append(report)
        shown: list[Report] = []
        for case, reports in cases.items():
            if found := self._find(*case):
                shown.append(self._view(admin, *found, reports))
            else:
                self._store.moderation.remove_reports(*case)
            if len(shown) == _SHOWN_CASES:
                break
        return shown

    def decide(self, admin: User, case_id: str, verdict: Verdict) -> None:
        require_admin(admin)
        match = re.fullmatch(r"([0-9]{1,18})-([0-9]{1,18})", case_id)
        case = (int(match[1]), int(match[2])) if match else (0, 0)
        found = self._find(*case) if self._store.moderation.is_reported(*case) else None
        if found is None:
            raise NotFound("There is no such report. Another admin may have settled it.")
        link, comment = found
        if verdict == "ban":
            self._ban(admin, link, comment)
        if verdict == "block":
            self._blocklist.block(admin, _with_only_host(self._destinations(link)))
        elif verdict != "dismiss" and comment:
            self._comments.remove([link], comment)
        elif verdict != "dismiss":
            self._links.delete(admin, link.code)
        self._store.moderation.remove_reports(*case)

    def bans(self, admin: User) -> list[Ban]:
        """Banned addresses, newest first. A banned account is a disabled user."""
        require_admin(admin)
        return [
            Ban(id=ban.client, cause=ban.cause, created_at=to_datetime(ban.created_at))
            for ban in self._store.moderation.bans(_SHOWN_BANS)
        ]

    def lift_ban(self, admin: User, ban_id: str) -> None:
        require_admin(admin)
        if not (ban_id.isascii() and self._store.moderation.remove_ban(ban_id)):
            raise NotFound("There is no such ban.")

    def _find(
        self, link_id: int, comment_id: int
    ) -> tuple[LinkRecord, CommentRecord | None] | None:
        comment = self._store.comments.find(link_id, comment_id) if comment_id else None
        links = self._store.links.by_ids([link_id])
        return (links[0], comment) if links and (comment or not comment_id) else None

    def _destinations(self, link: LinkRecord) -> list[str]:
        return [url] if (url := fallback(link, self._clock())) else link.landings()

    def _ban(self, admin: User, link: LinkRecord, comment: CommentRecord | None) -> None:
        author = comment.author if comment else link.owner
        client = comment.client if comment else link.extras.client
        if author == admin.id:
            raise InvalidInput("You posted this, and cannot ban yourself.", "verdict")
        if author != ANONYMOUS_ID:
            self._users.set_disabled(admin, author, True)
        elif client:
            cause = (comment.text or ", ".join(comment.tags)) if comment else link.url
            now = to_millisecond(self._clock())
            self._store.moderation.add_ban(BanRecord(client, now, cause[:_CAUSE_LENGTH]))

    def _view(
        self,
        admin: User,
        link: LinkRecord,
        comment: CommentRecord | None,
        reports: list[ReportRecord],
    ) -> Report:
        author_id = comment.author if comment else link.owner
        author = self._users.by_ids([author_id]).get(author_id)
        return Report(
            id=f"{link.id}-{comment.id if comment else 0}",
            code=link.code,
            url=self._destinations(link)[0],
            destinations=self._destinations(link),
            comment=comments.view(admin, link, comment) if comment else None,
            author=author.name if author else None,
            count=len(reports),
            reasons=[report.reason for report in reports if report.reason][:_SHOWN_REASONS],
            created_at=to_datetime(reports[0].created_at),
        )


def _with_only_host(urls: list[str]) -> str:
    """Of several hosts, the first may be an innocent one that the link shows as a front."""
    by_host = {parse_host(url): url for url in urls if origin_of(url)}
    if len(by_host) > 1:
        raise InvalidInput(
            "This link leads to several hosts. Block the bad one by name.", "verdict"
        )
    return next(iter(by_host.values()), urls[0])
