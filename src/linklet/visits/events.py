"""An event is a visit, share or comment, on its way into a ledger and as it is then kept."""

import hashlib
import struct
from typing import NamedTuple

import msgspec
from msgspec import Struct

from linklet.models.visit_totals import DimensionValue, EventChunk, Rollup, VisitTotals
from linklet.visits.uniques import SeenState

# A comment only scores, and is never kept.
PERSON, BOT, SHARE, COMMENT = range(4)
KIND_MASK = 0b011
SCAN = 0b100
# The bits above hold the bit length of the visit's weight as a new visitor: 0 for a repeat.
WEIGHT_SHIFT = 3

HEAD = struct.Struct("<IB")
KEPT = struct.Struct("<IB2s6s6s")
"""19 bytes: time, flags, country, and the keys of two labels. The visitor's hash is not kept."""

HEADS = struct.Struct(f"{HEAD.format}{KEPT.size - HEAD.size}x")
"""Unpacks only the time and flags of a stored event, which makes a scan faster."""

Return = tuple[int, int, int, int]
"""A visitor came again on the same day, in a later quarter of an hour: the event's number and time,
the quarters since their previous visit, and log2 of how many visitors they stand for."""
RETURN = struct.Struct("<QIBB")

_ROLL_UP_BYTES = 512 * KEPT.size
# Unpacked, an event takes over ten times its size.
_MAX_SEALED_BYTES = 8192 * KEPT.size

NO_TRAITS = bytes(KEPT.size - HEAD.size)
NO_COUNTRY = bytes(2)

Event = tuple[int, int, int, int, bytes]
"""Time; day in the site's zone; flags; visitor, or NOBODY to count only in totals; traits."""
EVENT = struct.Struct(f"<IIBq{len(NO_TRAITS)}s")
"""A batch holds its events packed, in a sixth of the memory that their tuples would take."""
NOBODY = -1

Kept = tuple[int, int, bytes, bytes, bytes]
"""An event as KEPT unpacks it."""


def event_times(events: bytes, start: int, end: int, kinds: tuple[int, ...]) -> list[int]:
    """Return the times of the stored events of these kinds, from `start` up to `end`."""
    heads = HEADS.iter_unpack(events)
    return [at for at, flags in heads if start <= at < end and flags & KIND_MASK in kinds]


def dimension_key(label: DimensionValue) -> bytes:
    return hashlib.blake2b(msgspec.msgpack.encode(label), digest_size=6).digest()


class PendingEvents(Struct, array_like=True, gc=False):
    """A ledger's latest events, which are rolled up once there are enough or they grow old.

    It is stored as an array, so fields are only ever appended.
    """

    # How many events have left the journal. That is also the number of its first one.
    rolled: int = 0
    # How many bytes of `events` are being rolled up. Fixed, so that any node can finish the job.
    sealed: int = 0
    events: bytes = b""
    # Who has come, on each of the last two days that had visitors.
    seen: dict[int, SeenState] = {}
    # Only for the scope NOT_FOUND.
    missing: dict[str, int] = {}
    # How many of the `rolled` events were deleted, and so are in no rollup.
    deleted: int = 0
    # Visits from before this time were deleted. Some may still wait in a node's spool.
    deleted_before: int = 0
    # Where each day's packs start. A deletion moves it past all earlier packs, so a roll-up that
    # was under way cannot write over later ones.
    chunk_start: int = 0
    # Those of `events` that are returns, packed as RETURN.
    returns: bytes = b""

    @property
    def has_rollups(self) -> bool:
        return self.rolled > self.deleted

    def is_deleted(self, stored: Rollup | EventChunk) -> bool:
        """A roll-up that overlaps a deletion can store deleted visits again. Readers skip them."""
        if isinstance(stored, Rollup):
            return stored.upto <= self.deleted
        return stored.start < self.chunk_start

    def release_sealed(self) -> None:
        """Let go of the sealed events, which are in rollups now."""
        self.rolled += self.sealed // KEPT.size
        self.events, self.sealed = self.events[self.sealed :], 0
        later = (one for one in RETURN.iter_unpack(self.returns) if one[0] >= self.rolled)
        self.returns = b"".join([RETURN.pack(*one) for one in later])

    def seal(self, *, if_full: bool = True) -> bool:
        """Mark the first events for a roll-up, unless some are marked. True if any are."""
        if not self.sealed and (len(self.events) >= _ROLL_UP_BYTES or not if_full):
            self.sealed = min(len(self.events), _MAX_SEALED_BYTES)
        return bool(self.sealed)


_decode = msgspec.msgpack.Decoder(PendingEvents).decode
encode_pending = msgspec.msgpack.Encoder().encode


def pending_of(totals: VisitTotals) -> PendingEvents:
    return _decode(totals.pending) if totals.pending else PendingEvents()


class Tally(NamedTuple):
    visits: int
    bots: int
    latest: int


def tally(events: bytes | bytearray) -> Tally:
    """Of one link's packed visits, in time order."""
    people = sum(event[2] & KIND_MASK == PERSON for event in EVENT.iter_unpack(events))
    latest = EVENT.unpack_from(events, len(events) - EVENT.size)[0]
    return Tally(people, len(events) // EVENT.size - people, latest)
