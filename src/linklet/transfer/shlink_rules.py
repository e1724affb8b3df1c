"""Convert redirect rules between Shlink's form and Linklet's, dropping nothing either way.

All of a Shlink rule's conditions must hold, and each has one value. So a Linklet rule that takes
any of several values becomes several Shlink rules, one after another.

Shlink cannot tell phones from tablets. A rule that does is shown with Linklet's name for the
device. Saving rules without it is refused, since a client may drop what it does not know.
"""

import math
from collections.abc import Sequence
from dataclasses import replace
from itertools import product
from typing import Any, NamedTuple

from linklet.base.errors import InvalidInput, blaming, quoted
from linklet.links.fields import LinkEdit
from linklet.models.redirect_options import Rule
from linklet.visits.platforms import SYSTEMS

MAX_SHOWN_RULES = 250

_MOBILE = ("phone", "tablet")
_DEVICES = {"mobile": _MOBILE, "desktop": ("desktop",)}
_TIMES = {"after-date": "starts_at", "before-date": "ends_at"}
_QUERIES = ("query-param", "any-value-query-param", "valueless-query-param")


class Condition(NamedTuple):
    type: str
    value: str | None = None
    key: str | None = None


class ShlinkRule(NamedTuple):
    url: str
    conditions: tuple[Condition, ...]


def to_shlink(rules: Sequence[Rule]) -> list[list[ShlinkRule]]:
    """Return the Shlink rules for each Linklet rule. Raises InvalidInput if they are too many."""
    runs, room = [], MAX_SHOWN_RULES
    for rule in rules:
        choices = [one for one in _choices(rule) if one]
        if (room := room - math.prod(map(len, choices))) < 0:
            raise _beyond_shlink(f"These rules need more than {MAX_SHOWN_RULES} to be shown")
        runs.append([ShlinkRule(rule.url, conditions) for conditions in product(*choices)])
    return runs


def from_shlink(given: Sequence[ShlinkRule], current: Sequence[Rule]) -> list[Rule]:
    """Convert Shlink rules that are to replace `current`.

    A current rule whose Shlink rules all come back unchanged is kept as one rule.
    """
    shown = list(zip(current, to_shlink(current), strict=True))
    rules, index = [], 0
    while index < len(given):
        for rule, run in shown:
            if list(given[index : index + len(run)]) == run:
                rules.append(rule)
                index += len(run)
                break
        else:
            with blaming("rules", f"Rule {index + 1}"):
                rules.append(_rule(given[index]))
            index += 1
    for rule in current:
        if _tells_mobiles_apart(rule) and rule not in rules:
            raise _beyond_shlink(f"The rule for {quoted(rule.url)} tells phones from tablets")
    return rules


def _tells_mobiles_apart(rule: Rule) -> bool:
    return len(set(rule.device).intersection(_MOBILE)) == 1


def _beyond_shlink(cause: str) -> InvalidInput:
    return InvalidInput(
        f"{cause}, which Shlink's API cannot do. Make this change in Linklet.", "rules"
    )


def _choices(rule: Rule) -> list[list[Condition]]:
    """Return, for each type of condition, the alternatives of which a visitor must meet one."""
    times = ((kind, getattr(rule, field)) for kind, field in _TIMES.items())
    devices = [name for name, its in _DEVICES.items() if its[0] in rule.device]
    if _tells_mobiles_apart(rule):
        devices = list(rule.device)
    return [
        [Condition("device", device) for device in devices],
        [Condition("device", system) for system in rule.system],
        [Condition("language", language) for language in rule.language],
        [Condition("geolocation-country-code", country) for country in rule.country],
        [_query_condition(rule.query)] if rule.query else [],
        *([Condition(kind, at.isoformat(timespec="seconds"))] for kind, at in times if at),
    ]


def _query_condition(query: str) -> Condition:
    name, equals, value = query.partition("=")
    if value:
        return Condition("query-param", value, name)
    return Condition("valueless-query-param" if equals else "any-value-query-param", None, name)


def _rule(given: ShlinkRule) -> Rule:
    fields: dict[str, Any] = {}
    for condition in given.conditions:
        name, value = _field(condition)
        if fields.setdefault(name, value) != value:
            raise InvalidInput(f"Linklet takes one condition such as {condition.type} in a rule.")
    try:
        [rule] = LinkEdit.parse({"rules": [{"url": "", **fields}]}).rules or []
    except InvalidInput:
        raise InvalidInput("A date is written like 2030-01-31T18:00:00+00:00.") from None
    return replace(rule, url=given.url)


def _field(condition: Condition) -> tuple[str, object]:
    kind, value, key = condition.type, condition.value or "", condition.key or ""
    if kind == "device" and value.lower() in _DEVICES:
        return "device", _DEVICES[value.lower()]
    if kind == "device" and value.lower() in SYSTEMS:
        return "system", value.lower()
    if kind == "device":
        known = ", ".join([*_DEVICES, *SYSTEMS])
        raise InvalidInput(f"{quoted(value)} is not a device: {known}.")
    if kind == "language":
        return "language", value.replace("_", "-").lower()
    if kind == "geolocation-country-code":
        return "country", value.upper()
    if kind in _TIMES:
        return _TIMES[kind], value
    if kind not in _QUERIES:
        raise InvalidInput(f"Linklet has no condition {quoted(kind)}.")
    if not key.strip() or "=" in key:
        raise InvalidInput(f"{kind} needs a matchKey, with no = in it.")
    if kind == "any-value-query-param":
        return "query", key
    return "query", f"{key}={value if kind == 'query-param' else ''}"
