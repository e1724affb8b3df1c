"""What a user agent says: person or bot, and which browser, system and device.

The lists are imported on first use, because most processes never need them.
"""

import re
from functools import lru_cache

from linklet.models.stats import UNKNOWN
from linklet.visits.bots import is_program
from linklet.visits.platforms import device_of, is_previewer

_CACHED_AGENTS = 4096
# What is recorded for a header that is not ASCII, which is mostly a phone with a local name.
_UNREADABLE = "unreadable"
# The device is a breakdown of its own, so it is left out of the browser's name.
_VARIANT = re.compile(r"^Mobile | Mobile( iOS| WebView)?$| iOS$| UI/WKWebView$")
# ua-parser takes these apps on Android for the Chrome that is inside them.
_APPS = {"MicroMessenger/": "WeChat", "MetaIAB Facebook": "Facebook"}
_SYSTEM_NAMES = {"Mac OS X": "macOS", "Chrome OS": "ChromeOS"}


@lru_cache(maxsize=_CACHED_AGENTS)
def is_bot(agent: str) -> bool:
    return agent != _UNREADABLE and (is_previewer(agent) or is_program(agent))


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
