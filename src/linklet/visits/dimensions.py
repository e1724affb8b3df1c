"""The texts that kept events refer to by key. A label lasts while an event can need it."""

from collections.abc import Iterable, Mapping

from linklet.base.times import DAY, Clock
from linklet.models.stats import OTHER, UNKNOWN
from linklet.models.visit_totals import DimensionValue
from linklet.store.protocols import RollupStore
from linklet.visits.events import NO_COUNTRY, Kept

_REMEMBERED = 50_000
_LOST_CLIENT = (OTHER, OTHER, OTHER, OTHER, "")
_LOST_ORIGIN = (OTHER, OTHER)


class Names:
    """What the keys in some events stand for."""

    def __init__(self, labels: Mapping[bytes, DimensionValue]) -> None:
        self._labels = labels

    def client(self, key: bytes) -> DimensionValue:
        """Browser, system, device, language and agent."""
        return self._labels.get(key, _LOST_CLIENT)

    def origin(self, key: bytes) -> DimensionValue:
        """Referrer and source, and then the side of a split if there is one."""
        return self._labels.get(key, _LOST_ORIGIN)

    @staticmethod
    def country(code: bytes) -> str:
        return UNKNOWN if code == NO_COUNTRY else code.decode()


class DimensionValues:
    def __init__(self, history: RollupStore, clock: Clock) -> None:
        self._history = history
        self._clock = clock
        self._saved: set[tuple[bytes, int]] = set()

    def save(self, labels: Mapping[bytes, DimensionValue], used_at: int) -> None:
        """Each is written at most once a day."""
        # Under an old visit's day, the collector could remove a label that is remembered as saved.
        day = int(max(used_at, self._clock())) // DAY
        new = {key: label for key, label in labels.items() if (key, day) not in self._saved}
        if new:
            self._history.add_dimension_values({int.from_bytes(key): new[key] for key in new}, day)
            if len(self._saved) > _REMEMBERED:
                self._saved = set()
            self._saved.update((key, day) for key in new)

    def names(self, events: Iterable[Kept]) -> Names:
        pairs = {event[3:] for event in events}
        keys = {int.from_bytes(key) for pair in pairs for key in pair}
        found = self._history.labels(keys) if keys else {}
        return Names({key.to_bytes(6): label for key, label in found.items()})
