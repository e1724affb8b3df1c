"""Compile a link's aim for the redirect path, and try it on a described visitor."""

import secrets
from dataclasses import replace

from linklet.core.account import User
from linklet.core.aim import NO_AIM
from linklet.core.course import Course
from linklet.core.errors import Gone
from linklet.core.gate import fallback, refusal
from linklet.core.link import LinkRecord
from linklet.core.times import Clock
from linklet.core.trial import Described, Landing, Trial, try_course
from linklet.services.links import Links
from linklet.services.lookup import Lookup
from linklet.settings import Settings
from linklet.store.protocols import Store


class Courses:
    def __init__(
        self, store: Store, settings: Settings, links: Links, lookup: Lookup, clock: Clock
    ) -> None:
        self._secrets = store.secrets
        self._max_url_bytes = settings.max_url_bytes
        self._links = links
        self._lookup = lookup
        self._clock = clock
        self._split_key = b""

    def of(self, link: LinkRecord) -> Course:
        """The first link with a split waits for the store, which holds the site's one key."""
        aim = link.extras.aim or NO_AIM
        if aim.split and not self._split_key:
            self._split_key = self._secrets.settle("splits", secrets.token_bytes(32))
        return Course(link.id, aim, self._max_url_bytes, self._split_key)

    def trial(self, user: User, code: str, described: Described) -> Trial:
        link, now = self._links.record(user, code), self._clock()
        course = Course(link.id, link.extras.aim or NO_AIM, self._max_url_bytes)
        trial = try_course(course, link.url, described, now)
        now = described.at.timestamp() if described.at else now
        if self._lookup.is_blocked(link):
            return Trial(410, [], ["The link leads to a host that is blocked here."])
        if reason := refusal(link, now):
            if url := fallback(link, now):
                return Trial(302, [Landing(url)], [str(reason), "Its fallback applies."])
            return Trial(410 if isinstance(reason, Gone) else 404, [], [str(reason)])
        if link.gate.password_hash and trial.landings:
            return Trial(303, trial.landings, ["The visitor gives the password.", *trial.why])
        if link.gate.needs_confirmation and trial.landings:
            return Trial(303, trial.landings, ['The visitor presses "Open the link".', *trial.why])
        if link.opens_in_panel:
            return replace(trial, why=[*trial.why, "It opens in the link's panel."])
        return trial
