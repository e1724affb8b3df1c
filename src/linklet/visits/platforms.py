"""Cheap tests of a visitor's device, system and language, with no list of agents to load."""

import re
from functools import lru_cache

from linklet.models.stats import UNKNOWN

DEVICES = ("phone", "tablet", "desktop")
# Each system, and the devices that `device_of` can find it on.
SYSTEMS = {
    "android": ("phone", "tablet"),
    "ios": ("phone", "tablet"),
    "windows": ("desktop",),
    "macos": ("desktop",),
    "linux": ("desktop",),
    "chromeos": ("desktop",),
}

_DESKTOP = re.compile(r"Windows NT|Macintosh|X11")
# In order, because an iPhone says "like Mac OS X" and Android says "Linux".
_MARKS = (
    ("Android", "android"),
    ("iPhone", "ios"),
    ("iPad", "ios"),
    ("Windows NT", "windows"),
    ("Macintosh", "macos"),
    ("CrOS", "chromeos"),
    ("Linux", "linux"),
)
_ACCEPTED = re.compile(r"\s*([a-z][a-z0-9-]*)\s*(?:;\s*q=([01](?:\.[0-9]*)?))?\s*")
# The link preview fetchers of chat apps. Not their built-in browsers, and no search engine.
_PREVIEWER = re.compile(
    r"^WhatsApp/|facebookexternalhit|Facebot|Twitterbot|Slackbot|Discordbot|TelegramBot"
    r"|LinkedInBot|SkypeUriPreview|MicrosoftPreview|Mastodon/|Bluesky Cardyb|redditbot"
    r"|Pinterestbot|Mattermost-Bot|^Synapse|ZulipURLPreview|Snap URL Preview|kakaotalk-scrap"
    r"|vkShare|Iframely|Embedly"
)


def device_of(agent: str) -> str:
    if "iPad" in agent or "Tablet;" in agent or ("Android" in agent and "Mobi" not in agent):
        return "tablet"
    if "Mobi" in agent or "iPhone" in agent:
        return "phone"
    return "desktop" if _DESKTOP.search(agent) else UNKNOWN


@lru_cache(maxsize=512)
def platform_of(agent: str) -> tuple[str, str]:
    """Return the device and the system that a user agent names."""
    return device_of(agent), next((name for mark, name in _MARKS if mark in agent), UNKNOWN)


@lru_cache(maxsize=512)
def favourite_language(accepted: str) -> str:
    """Return the preferred language of an Accept-Language header in lower case, or ""."""
    found = filter(None, map(_ACCEPTED.fullmatch, accepted.lower().split(",")))
    wishes = [(float(one[2] or 1), one[1]) for one in found]
    weight, language = max(wishes, key=lambda wish: wish[0], default=(0, ""))
    return language if weight else ""


def is_previewer(agent: str) -> bool:
    return _PREVIEWER.search(agent) is not None
