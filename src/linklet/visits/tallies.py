"""A batch's visits as plain counts, which say nothing of who came."""

from typing import NamedTuple

from linklet.visits.events import EVENT, KIND_MASK, PERSON


class Tally(NamedTuple):
    visits: int
    bots: int
    latest: int


def tally(events: bytes | bytearray) -> Tally:
    """Of one link's packed visits, in time order."""
    people = sum(event[2] & KIND_MASK == PERSON for event in EVENT.iter_unpack(events))
    latest = EVENT.unpack_from(events, len(events) - EVENT.size)[0]
    return Tally(people, len(events) // EVENT.size - people, latest)
