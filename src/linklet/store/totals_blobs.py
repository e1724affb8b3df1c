"""Both stores keep a ledger as two blobs, so that a list of links need not load any journal."""

import msgspec

from linklet.models.visit_totals import Ledger

_encode = msgspec.msgpack.Encoder().encode
_decode = msgspec.msgpack.Decoder(Ledger).decode


def head_of(ledger: Ledger) -> bytes:
    journal, ledger.journal = ledger.journal, b""
    head = _encode(ledger)
    ledger.journal = journal
    return head


def to_ledger(head: bytes, journal: bytes = b"") -> Ledger:
    ledger = _decode(head)
    ledger.journal = journal
    return ledger
