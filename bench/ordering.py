"""The size of a list's ordering keys, and what zigzag inserts cost in renumbered rows."""

from linklet.base.ordering import MAX_KEY_BYTES
from linklet.models.lists import MAX_ITEMS
from tests.support.inserts import RUNS, longest_key, zigzag

_INSERTS = 1_000_000


def run(folder, seconds, report):
    for name, start in RUNS.items():
        report.target(f"bytes, {_INSERTS:,} {name}", longest_key(_INSERTS, *start), "<=", 12)
    for count in (MAX_ITEMS, 10_000):
        longest, rows = zip(*((max(map(len, keys)), n) for keys, n in zigzag(count)), strict=True)
        report.target(f"bytes, {count:,} zigzag inserts", max(longest), "<=", MAX_KEY_BYTES)
        report.note("  rows renumbered", f"{sum(rows) / count:.2f} an insert, {max(rows)} at most")
