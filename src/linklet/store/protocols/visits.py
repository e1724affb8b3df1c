"""What the figures need from a store."""

from collections.abc import Callable, Collection, Mapping, Sequence
from typing import Protocol

from linklet.models.popularity import Window
from linklet.models.visit_totals import DimensionValue, EventChunk, Leaderboard, Rollup, VisitTotals


class TotalsStore(Protocol):
    def get(
        self, stats_keys: Collection[int], *, with_pending: bool = False
    ) -> dict[int, VisitTotals]:
        """The ledgers that exist."""

    def top(self, leaderboard: Leaderboard, window: Window, limit: int) -> list[VisitTotals]:
        """The board's ledgers that have scores, highest first, without their journals.

        Of equal ones the highest scope comes first.
        """

    def groups(self, below: int, limit: int) -> list[VisitTotals]:
        """The ledgers under a scope of 0 or less, highest first, without their journals."""

    def links(self, above: int, limit: int, *, with_pending: bool = False) -> list[VisitTotals]:
        """The ledgers over a scope of 0 or more, lowest first. Their links may be in the trash."""

    def existing_links(self, ids: Collection[int]) -> set[int]:
        """Those of these ids whose links are not deleted."""

    def with_events_before(self, moment: int, limit: int) -> list[int]:
        """Some scopes whose `oldest` is before this moment."""

    def apply(
        self, batch: str | None, stats_keys: Collection[int], change: Callable[[VisitTotals], None]
    ) -> None:
        """Change each scope's ledger exactly once for this batch, however often it is applied.

        With no batch it is at least once, for a change that is safe to repeat. Scopes come highest
        first. A missing ledger starts empty, unless its link is erased. `change` may run more than
        once for a scope, each time on a fresh copy.
        """

    def finish(self, batch: str) -> None:
        """Forget a batch that will never be applied again."""

    def remove(self, groups: Collection[int]) -> None:
        """Remove the ledgers of unranked groups, with their rollups."""


class RollupStore(Protocol):
    """What has left the ledgers' journals. Days are UTC days since 1970."""

    def add(self, event_chunks: Sequence[EventChunk], rollups: Sequence[Rollup]) -> None:
        """Store the packs that are new, and then the rollups with a higher `upto` than before."""

    def rollups_at(self, places: Collection[tuple[int, int]]) -> dict[tuple[int, int], Rollup]:
        """Whole rollups, by scope and day."""

    def summaries(self, stats_key: int, days: range, limit: int) -> list[Rollup]:
        """The first rollups in `days`, in order, without their detail."""

    def event_chunks(
        self, stats_key: int, first_day: int, before: tuple[int, int], limit: int
    ) -> list[EventChunk]:
        """The last packs whose (day, start) is below `before`, latest first.

        There may be fewer than `limit` while more remain, but never none.
        """

    def summaries_in(self, stats_keys: Collection[int], days: range, limit: int) -> list[Rollup]:
        """Some of their rollups in `days`, in no order, without their detail."""

    def chunks_in(
        self, stats_keys: Collection[int], days: range, max_bytes: int
    ) -> list[EventChunk]:
        """Their packs on these days, in no order. It stops at one that passes `max_bytes`."""

    def remove(self, stats_key: int, events: int) -> None:
        """Remove the packs and rollups that hold only some of a link's first so many events."""

    def add_dimension_values(self, labels: Mapping[int, DimensionValue], day: int) -> None:
        """Store the labels, and note that they were in use on this day."""

    def labels(self, keys: Collection[int]) -> dict[int, DimensionValue]: ...

    def forget(self, *, chunks_before: int, labels_before: int) -> None:
        """Remove the packs of earlier days, and the labels that were last used on earlier days."""


class SaltStore(Protocol):
    """Salts are in no copy or backup."""

    def settle(self, day: int, proposal: bytes) -> bytes:
        """The day's salt: the first that any process proposed."""

    def keep_only(self, day: int) -> None:
        """Remove all but this day's and the next. A clock that ran ahead leaves later ones."""
