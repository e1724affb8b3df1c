"""What `linklet demo` shows: sample links with a month of made-up visits, comments and a list."""

import io
import random
import time
from collections import Counter
from collections.abc import Callable, Iterator
from typing import Any

from linklet.app import App
from linklet.base.times import DAY, HOUR
from linklet.community.box_syntax import parse_remark
from linklet.links.fields import LinkEdit
from linklet.links.health import with_flag
from linklet.models.account import FIRST_ADMIN, guest
from linklet.models.link import LinkHealth
from linklet.settings import Settings
from linklet.transfer.import_report import ImportOptions
from linklet.transfer.reading import Hints, open_file
from linklet.visits.hit import MISSED, Hit

_DAYS = 30
_GUEST = guest("sample", "sample")

# Code, title, tags, whether the link is public, and its number of visits `age` days ago.
_LINKS: list[tuple[str, str, list[str], bool, Callable[[int], float]]] = [
    ("launch", "a launch that is taking off", ["news"], True, lambda age: 8 + 400 * 0.6**age),
    ("handbook", "a page in steady use", ["docs"], True, lambda age: 90),
    ("tutorial", "a weekly lesson", ["docs", "python"], True, lambda age: 15 + 90 * (age % 7 == 3)),
    ("talk", "last week's talk", ["python"], True, lambda age: 300 / (1 + (age - 8) ** 2)),
    ("menu", "a QR code on a table", ["print"], False, lambda age: 35),
    ("survey", "an unlisted form", [], False, lambda age: age / 2),
]
_RESTRICTED: list[tuple[str, str, dict[str, Any]]] = [
    ("vault", "the password is sample", {"password": "sample"}),
    (
        "tickets",
        "the first 3 visitors get in",
        {"max_visits": 3, "fallback_url": "example.com/sold-out"},
    ),
]
_TARGETED: list[tuple[str, str, dict[str, Any]]] = [
    (
        "app",
        "each phone goes to its own store",
        {
            "rules": [
                {"system": "ios", "url": "example.com/app/ios"},
                {"system": "android", "url": "example.com/app/android"},
            ],
            "preview": {"title": "A sample app", "description": "What a chat app shows."},
        },
    ),
    ("bug", "try /bug/123", {"template": "example.com/issues/{1}", "forward_query": True}),
]
_VARIANTS = {"old": 70, "new": 30}
_WEBKIT = "Mozilla/5.0 ({}) AppleWebKit/{} (KHTML, like Gecko) {}"
_AGENTS = {
    _WEBKIT.format("Windows NT 10.0; Win64; x64", "537.36", "Chrome/141.0.0.0 Safari/537.36"): 30,
    _WEBKIT.format("Linux; Android 10; K", "537.36", "Chrome/141.0.0.0 Mobile Safari/537.36"): 25,
    _WEBKIT.format(
        "iPhone; CPU iPhone OS 18_5 like Mac OS X", "605.1.15", "Version/18.5 Mobile Safari/604.1"
    ): 22,
    _WEBKIT.format("Macintosh; Intel Mac OS X 10_15_7", "605.1.15", "Version/18.5 Safari/605.1"): 9,
    "Mozilla/5.0 (X11; Linux x86_64; rv:143.0) Gecko/20100101 Firefox/143.0": 6,
    "WhatsApp/2.0": 8,
}
_PLACES = {
    ("US", "en"): 30,
    ("IN", "en"): 14,
    ("DE", "de"): 12,
    ("BR", "pt"): 10,
    ("JP", "ja"): 8,
    ("FR", "fr"): 6,
    ("NG", "en"): 4,
}
_ORIGINS = {
    ("", ""): 35,
    ("", "newsletter"): 15,
    ("search.example", ""): 22,
    ("social.example/feed", "social"): 18,
    ("forum.example/t/links", ""): 10,
}
_HOURS = [3, 2, 1, 1, 1, 2, 4, 6, 8, 9, 9, 8, 9, 10, 10, 9, 8, 8, 9, 8, 7, 6, 5, 4]
_COMMENTS = [
    ("launch", "sample: A comment under a chosen name, with a tag [release]"),
    ("launch", "A sample of an anonymous comment."),
    ("tutorial", "sample: Anyone can add a tag in a comment [beginners]"),
]
_OLD_SITE = b"""code,url,title,created,clicks
flyer,https://example.com/flyer,Sample: imported with its clicks,2021-05-04,1261
"""
_MISSING = Counter({"lanch": 14, "hand-book": 9, "jobs": 4})


def add_samples(settings: Settings) -> None:
    now, rng = int(time.time()), random.Random(1)
    with App(settings, lambda: now - _DAYS * DAY) as app:
        hits = [Hit(MISSED, now, False, "", source=code) for code in _MISSING.elements()]
        for code, title, tags, public, visits in _LINKS:
            fields = {"url": f"https://example.com/{code}", "code": code, "public": public}
            app.shortener.shorten(FIRST_ADMIN, fields | {"title": f"Sample: {title}", "tags": tags})
            link = app.links.record(FIRST_ADMIN, code)
            hits += _visits(link.id, visits, 0.8 if "print" in tags else 0.02, now, rng)
        for code, title, options in _RESTRICTED + _TARGETED:
            fields = {"url": f"https://example.com/{code}", "code": code}
            app.shortener.shorten(FIRST_ADMIN, fields | {"title": f"Sample: {title}"} | options)
        hits += _add_split(app, now, rng)
        gone = {"url": "https://example.com/gone", "code": "gone", "title": "Sample: a dead link"}
        made = app.shortener.shorten(FIRST_ADMIN, gone).record
        flag = LinkHealth("dead", "A sample: it answered 404.", now)
        app.links.amend(made, lambda old: with_flag(old, flag))
        for alias in ("manual", "guide"):
            app.editor.add_alias(FIRST_ADMIN, "handbook", alias)
        reading = app.lists.create(FIRST_ADMIN, "Sample: start here", published=True)
        for code in ("handbook", "tutorial", "talk", "launch"):
            app.lists.add(FIRST_ADMIN, reading.id, code)
        app.counting.count_hits("samples", sorted(hits, key=lambda hit: hit.at))
        app.store.visit_totals.finish("samples")
    with App(settings) as app:
        old_links = open_file(io.BytesIO(_OLD_SITE), "sample", Hints())
        app.importer.run(FIRST_ADMIN, old_links, ImportOptions())
        moved = LinkEdit.parse({"url": "https://example.com/handbook/second-edition"})
        app.editor.update(FIRST_ADMIN, "handbook", moved)
        app.comments.post(FIRST_ADMIN, "launch", parse_remark("A sample under an account."))
        for code, text in _COMMENTS:
            comment = app.comments.post(_GUEST, code, parse_remark(text))
        app.moderation.report(_GUEST, code, comment.id, "A sample of a report.")


def _add_split(app: App, now: int, rng: random.Random) -> list[Hit]:
    url = "https://example.com/pricing"
    split = [
        {"name": name, "weight": _VARIANTS[name], "url": f"{url}/{name}"} for name in _VARIANTS
    ]
    fields = {"url": url, "code": "pricing", "title": "Sample: an A/B split", "split": split}
    link = app.shortener.shorten(FIRST_ADMIN, fields).record
    hits = list(_visits(link.id, lambda age: 20, 0, now, rng))
    for hit in hits:
        [hit.side] = rng.choices(list(_VARIANTS), list(_VARIANTS.values()))
    return hits


def _visits(
    link_id: int, visits: Callable[[int], float], qr_share: float, now: int, rng: random.Random
) -> Iterator[Hit]:
    for age in range(_DAYS):
        count = round(visits(age) * rng.uniform(0.8, 1.2))
        for hour, agent, (country, language), (referrer, source) in zip(
            rng.choices(range(24), _HOURS, k=count),
            rng.choices(list(_AGENTS), list(_AGENTS.values()), k=count),
            rng.choices(list(_PLACES), list(_PLACES.values()), k=count),
            rng.choices(list(_ORIGINS), list(_ORIGINS.values()), k=count),
            strict=True,
        ):
            # Pick that hour of the day, within the 24 hours that ended `age` days ago.
            at = now - age * DAY - (now - hour * HOUR - rng.randrange(HOUR)) % DAY
            visitor, is_scan = rng.randrange(1, 1500), rng.random() < qr_share
            yield Hit(
                link_id, at, False, agent, visitor, country, referrer, language, source, is_scan
            )
