"""The running figures of a link."""

from msgspec import Struct


class Ledger(Struct, gc=False):
    """`scope` is the id of the link. `visits` counts people only."""

    scope: int
    visits: int = 0
    bots: int = 0
    shares: int = 0
