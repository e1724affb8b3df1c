"""Turn hits into events: person or bot, and with which browser, from where."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from operator import itemgetter
from zoneinfo import ZoneInfo

from linklet.core.figures import UNKNOWN
from linklet.core.ledger import Label
from linklet.core.periods import day_number
from linklet.visits.agents import describe, is_bot
from linklet.visits.events import BOT, NO_COUNTRY, NO_TRAITS, PERSON, SCAN, Event, label_key
from linklet.visits.hit import MISSED, Hit

_LANGUAGE = re.compile(r"\s*([a-z]{2,3})(?![a-z])", re.IGNORECASE | re.ASCII)
_time = itemgetter(0)


@dataclass
class Classified:
    # Each link's, in time order.
    events: dict[int, list[Event]] = field(default_factory=lambda: defaultdict(list))
    labels: dict[bytes, Label] = field(default_factory=dict)
    missing: Counter[str] = field(default_factory=Counter)
    latest: int = 0


def classify(hits: Iterable[Hit], zone: ZoneInfo) -> Classified:
    """A client's label is browser, system, device, language and agent; an origin's is referrer
    and source."""
    result = Classified()
    events = result.events
    days: dict[int, int] = {}
    clients: dict[tuple[str, str], tuple[int, bytes]] = {}
    origins: dict[tuple[str, str], bytes] = {}

    def keyed(label: Label) -> bytes:
        result.labels[key := label_key(label)] = label
        return key

    for hit in hits:
        at = hit.at
        if (day := days.get(at)) is None:
            day = days[at] = day_number(at, zone)
        if hit.link_id == MISSED:
            result.missing[hit.source] += 1
        elif hit.visitor is None:
            kind = BOT if hit.is_automatic or is_bot(hit.agent) else PERSON
            events[hit.link_id].append((at, day, kind, None, NO_TRAITS))
        else:
            if (client := clients.get((hit.agent, hit.language))) is None:
                kind = BOT if is_bot(hit.agent) else PERSON
                traits = (UNKNOWN,) * 3 if kind == BOT else describe(hit.agent)
                client = kind, keyed((*traits, _language(hit.language), hit.agent))
                clients[hit.agent, hit.language] = client
            if (origin := origins.get((hit.referrer, hit.source))) is None:
                origin = keyed((hit.referrer or "direct", hit.source or "none"))
                origins[hit.referrer, hit.source] = origin
            flags = (BOT if hit.is_automatic else client[0]) | (SCAN if hit.is_scan else 0)
            country = hit.country.encode() if hit.country else NO_COUNTRY
            events[hit.link_id].append((at, day, flags, hit.visitor, country + client[1] + origin))
    # A batch has one worker's hits after another's.
    for some in events.values():
        if len(some) > 1:
            some.sort(key=_time)
    result.latest = max(days, default=0)
    return result


def _language(accepted: str) -> str:
    match = _LANGUAGE.match(accepted)
    return match[1].lower() if match else UNKNOWN
