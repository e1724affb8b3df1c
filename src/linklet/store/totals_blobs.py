"""Both stores keep a ledger as two blobs, so that a list of links need not load any journal."""

import msgspec

from linklet.models.visit_totals import VisitTotals

_encode = msgspec.msgpack.Encoder().encode
_decode = msgspec.msgpack.Decoder(VisitTotals).decode


def head_of(totals: VisitTotals) -> bytes:
    pending, totals.pending = totals.pending, b""
    head = _encode(totals)
    totals.pending = pending
    return head


def to_totals(head: bytes, pending: bytes = b"") -> VisitTotals:
    totals = _decode(head)
    totals.pending = pending
    return totals
