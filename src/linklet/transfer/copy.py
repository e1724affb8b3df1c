"""Copy a site to another store.

Each round makes the target equal to the source. The copy is complete after a round that found
nothing to write: every record was then the same in two reads, so together they are the source at
one moment. The target keeps its own site id, so the two stores never share a spool.
"""

from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass

from linklet.base.errors import Conflict, InvalidInput
from linklet.store.protocols import BulkTable, Origin, Store
from linklet.store.record_types import RECORD_TYPES, R, RecordType
from linklet.transfer.records import Digest, Progress, is_empty, mirror, records
from linklet.visits.aggregator import Aggregator
from linklet.visits.batches import SpoolReader

# One round to copy, one to catch up with a few changes, and one to verify.
_ROUNDS = 3


@dataclass(frozen=True)
class Copied:
    location: str
    counts: dict[str, int]
    # Something wrote to the source while it was being copied.
    source_changed: bool
    # A node has stored only part of a batch of visits, and has the rest in its own spool.
    has_unfinished_batch: bool


class Copier:
    def __init__(
        self,
        source: Store,
        aggregator: Aggregator,
        spool: SpoolReader,
        connect: Callable[[str], Store],
    ) -> None:
        self._source = source
        self._aggregator = aggregator
        self._spool = spool
        self._connect = connect

    def copy_to(self, address: str, progress: Progress = lambda *_: None) -> Copied:
        """Start a copy, resume one, or bring an unused one up to date."""
        if is_empty(self._source):
            raise InvalidInput(
                f"There is nothing to copy: {self._source.location} is empty. "
                "The settings store and data_dir name the source."
            )
        with closing(self._connect(address)) as target:
            source, origin = self._source, self._check(target, progress)
            last = copy_in_rounds(source, target, origin, progress, self._settle, self._waiting)
            if last.unsettled:
                raise Conflict(
                    f"The copy at {target.location} is unfinished, because the source keeps "
                    f"changing ({', '.join(last.unsettled)}). Stop every server that uses "
                    f"{source.location}, and run this again: it writes only what differs."
                )
            has_batch = source.bulk.has_unfinished_batch()
            return Copied(target.location, last.counts, last.number > 1, has_batch)

    def _check(self, target: Store, progress: Progress) -> Origin | None:
        """Refuse a target with data that a copy would destroy. Return its `Origin`, if any."""
        if target.site_id == self._source.site_id:
            raise InvalidInput(f"{target.location} is the source itself. Name another store.")
        origin = target.bulk.origin()
        refuse_served(target)
        if origin is None and is_empty(target):
            return None
        if origin is None or origin.site_id != self._source.site_id:
            problem = "holds another site"
        elif origin.digest and origin.digest != _digest(target, progress):
            problem = "has been used since it was copied"
        else:
            return origin
        raise Conflict(
            f"{target.location} {problem}, and was left as it is. Name a new database or file."
        )

    def _settle(self) -> None:
        self._source.tidy()
        self._aggregator.drain()

    def _waiting(self) -> list[str]:
        try:
            with self._spool.exclusive():
                return ["visits in the spool"] if self._spool.next_batch() else []
        except OSError as error:
            raise InvalidInput(f"Cannot read the visits in the spool: {error}") from None


def refuse_served(target: Store) -> None:
    """Refuse a target with a running server, whose writes the next round would remove."""
    if target.maintenance.is_served():
        raise Conflict(
            f"A server is running on {target.location}, which was left as it is. "
            "Stop it, and run this again."
        )


def copy_in_rounds(
    source: Store,
    target: Store,
    origin: Origin | None,
    progress: Progress,
    settle: Callable[[], None] = lambda: None,
    waiting: Callable[[], list[str]] = list,
) -> "Round":
    """Copy until a round finds no differences, and return the last round.

    The copy is complete if that round's `unsettled` is empty. `settle` runs before each round, and
    `waiting` names data that has yet to reach the source, such as spooled visits.
    """
    unfinished = Origin(source.site_id)
    _replace_origin(target, origin, unfinished)
    for number in range(_ROUNDS):
        settle()
        round_ = Round(number, progress)
        for record_type in RECORD_TYPES:
            round_.copy(record_type, source, target)
        round_.unsettled += waiting()
        if not round_.unsettled:
            _replace_origin(target, unfinished, Origin(source.site_id, str(round_.digest)))
            break
    return round_


class Round:
    def __init__(self, number: int, progress: Progress) -> None:
        self.number = number
        self._verb = "Verifying" if number else "Copying"
        self._progress = progress
        self.counts: dict[str, int] = {}
        self.digest = Digest()
        self.unsettled: list[str] = []

    def copy(self, record_type: RecordType[R], source: Store, target: Store) -> None:
        wanted, table = source.bulk.table(record_type), target.bulk.table(record_type)
        tally = _Tally(self._verb, wanted, self.digest, self._progress)
        differences = mirror(records(wanted), table, tally.add)
        self.counts[record_type.name] = tally.done
        # Compare the stores' own counts too: they reveal a record that paging skipped in both.
        if differences or not tally.total == tally.done == table.count():
            self.unsettled.append(record_type.name)


class _Tally:
    def __init__(self, verb: str, table: BulkTable[R], digest: Digest, progress: Progress) -> None:
        self._step = f"{verb} {table.record_type.name}"
        self._page = table.record_type.page
        self._digest = digest
        self._progress = progress
        self.total = table.count()
        self.done = 0
        progress(self._step, 0, self.total)

    def add(self, record: R) -> None:
        self._digest.add(record)
        self.done += 1
        if self.done % self._page == 0 or self.done == self.total:
            self._progress(self._step, self.done, self.total)


def _digest(store: Store, progress: Progress) -> str:
    digest = Digest()
    for table in map(store.bulk.table, RECORD_TYPES):
        tally = _Tally("Checking the earlier copy's", table, digest, progress)
        for record in records(table):
            tally.add(record)
    return str(digest)


def _replace_origin(target: Store, old: Origin | None, new: Origin) -> None:
    if not target.bulk.replace_origin(old, new):
        raise Conflict(f"Another copy to {target.location} is running. Wait until it has ended.")
