"""Import a Shlink link's redirect rules. If a rule cannot be converted, the link still comes in."""

from typing import Any

import msgspec

from linklet.base.destination import Destination
from linklet.base.errors import InvalidInput, LinkletError, StoreError, quoted
from linklet.links.targeting.rules import parse_rules
from linklet.models.redirect_options import Rule
from linklet.transfer.remote_apis import Item
from linklet.transfer.shlink_rules import Condition, ShlinkRule, from_shlink


class _Condition(msgspec.Struct, rename="camel"):
    type: str
    match_key: str | None = None
    match_value: str | None = None


class _Rule(msgspec.Struct, rename="camel"):
    long_url: str
    conditions: list[_Condition]


def rules_of(item: Item, destination: Destination) -> tuple[list[Any], list[str]]:
    """Return an item's rules in the form of Linklet's API, and a note for each dropped rule."""
    link = quoted(str(item.get("shortUrl") or item.get("shortCode")))
    given = item.get("redirectRules", _device_rules(item))
    if not isinstance(given, list):
        return [], [f"The rules of {link} could not be read, and were left behind."]
    kept: tuple[Rule, ...] = ()
    reasons = []
    for number, one in enumerate(given, 1):
        try:
            kept = parse_rules([*kept, _converted(one)], destination, now=-1)
        except StoreError:
            raise
        except LinkletError as error:
            # Drop the error's own rule number, which is not the one that the old site shows.
            reason = str(error).partition(": ")[2] if str(error).startswith("Rule ") else error
            reasons.append(f"Rule {number} of {link} was left behind. {reason}")
    rules = [{name: v for name, v in rule.items() if v} for rule in msgspec.to_builtins(kept)]
    return rules, reasons


def _converted(given: object) -> Rule:
    try:
        rule = msgspec.convert(given, _Rule)
    except ValueError:
        raise InvalidInput("It is not in the form of a rule.") from None
    conditions = tuple(Condition(c.type, c.match_value, c.match_key) for c in rule.conditions)
    return from_shlink([ShlinkRule(rule.long_url, conditions)], ())[0]


def _device_rules(item: Item) -> list[object] | None:
    """Convert Shlink 3's destination for each device to rules. None if rules were not fetched."""
    if item.get("hasRedirectRules"):
        return None
    urls = item.get("deviceLongUrls")
    return [
        {"longUrl": url, "conditions": [{"type": "device", "matchValue": device}]}
        for device, url in (urls.items() if isinstance(urls, dict) else ())
        if url
    ]
