"""What a user agent says: person or bot, and which browser, system and device.

The lists are imported on first use, because few processes but the one that folds need them.
"""

import re
from collections import defaultdict
from functools import cache, lru_cache

from linklet.core.figures import UNKNOWN
from linklet.core.platforms import device_of, is_previewer

# crawler-user-agents lists these, but they are browsers inside the Instagram and Facebook apps.
REAL_BROWSERS = frozenset({r"AP3A\.240617\.008", "MetaIAB Facebook"})

_CACHED_AGENTS = 4096
# Three characters that every match of a pattern starts with, if its text makes that plain.
_PLAIN_START = re.compile(r"(?!.*\|)[\w -]{3}(?![?*{])")
# The device is a breakdown of its own, so it is left out of the browser's name.
_VARIANT = re.compile(r"^Mobile | Mobile( iOS| WebView)?$| iOS$| UI/WKWebView$")
# ua-parser takes these apps on Android for the Chrome that is inside them.
_APPS = {"MicroMessenger/": "WeChat", "MetaIAB Facebook": "Facebook"}
_SYSTEM_NAMES = {"Mac OS X": "macOS", "Chrome OS": "ChromeOS"}


@lru_cache(maxsize=_CACHED_AGENTS)
def is_bot(agent: str) -> bool:
    # The list does not know the fetches of Linklet itself, nor those of every chat app.
    if not agent.strip() or " Linklet/" in agent or is_previewer(agent):
        return True
    patterns = _bot_patterns()
    starts = {"", *(agent[place : place + 3] for place in range(len(agent)))} & patterns.keys()
    return any(pattern.search(agent) for start in starts for pattern in patterns[start])


@lru_cache(maxsize=_CACHED_AGENTS)
def describe(agent: str) -> tuple[str, str, str]:
    """Browser, system and device."""
    from ua_parser import parse_os, parse_user_agent

    browser, system = parse_user_agent(agent), parse_os(agent)
    app = next((name for mark, name in _APPS.items() if mark in agent), None)
    return (
        app or (_VARIANT.sub("", browser.family)[:40] if browser else UNKNOWN),
        _SYSTEM_NAMES.get(system.family, system.family)[:40] if system else UNKNOWN,
        device_of(agent),
    )


@cache
def _bot_patterns() -> dict[str, list[re.Pattern[str]]]:
    """By how they start, so that an agent is tried against a few of the 1,500 and not all."""
    from crawleruseragents import CRAWLER_USER_AGENTS_DATA

    patterns = defaultdict(list)
    for entry in CRAWLER_USER_AGENTS_DATA:
        if (pattern := entry["pattern"]) not in REAL_BROWSERS:
            start = _PLAIN_START.match(pattern)
            patterns[start[0] if start else ""].append(re.compile(pattern))
    return dict(patterns)
