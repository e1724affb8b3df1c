"""Stats as one CSV table. Each row has a section, a name, and the counts that apply to it."""

from collections.abc import Iterable, Iterator
from datetime import datetime
from typing import Any

from linklet.base.spreadsheet import models_csv
from linklet.base.validation import Model
from linklet.models.stats import MEASURES, Counts, GroupStats, LinkVisits, Stats


class _Row(Model):
    section: str
    name: str | datetime | None = None
    visits: int
    visitors: int | None = None
    bots: int | None = None
    shares: int | None = None
    scans: int | None = None


def stats_csv(stats: Stats, links: Iterable[LinkVisits] = ()) -> Iterator[str]:
    """Return the stats as CSV. For a group, pass all its `links`: `stats` has only one page."""
    return models_csv(_Row, _rows(stats, links))


def _rows(stats: Stats, links: Iterable[LinkVisits]) -> Iterator[_Row]:
    yield _Row(section="total", **_counts(stats))
    yield from _if_any(imported=stats.imported_visits, undated=stats.undated_visits)
    for bucket in stats.series:
        yield _Row(section=stats.by, name=bucket.start, **_counts(bucket))
    for section, slices in stats.breakdowns().items():
        yield from (_Row(section=section, name=one.name, visits=one.visits) for one in slices)
    if isinstance(stats, GroupStats):
        deleted, listed = stats.links.deleted_visits, 0
        for link in links:
            listed += link.visits
            yield _Row(section="links", name=link.code, visits=link.visits)
        yield from _if_any(deleted_links=deleted, other_links=stats.visits - deleted - listed)
        for one in stats.not_found:
            yield _Row(section="not_found", name=one.code, visits=one.requests)


def _counts(counts: Counts) -> dict[str, Any]:
    return {measure: getattr(counts, measure) for measure in MEASURES}


def _if_any(**sections: int) -> Iterator[_Row]:
    return (_Row(section=section, visits=visits) for section, visits in sections.items() if visits)
