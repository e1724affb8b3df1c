"""Whatever happens to the cursor's files, each visit counts once."""

import json
from itertools import count

import pytest

from linklet.visits.batches import SpoolReader
from tests.visits.test_aggregator import crashes_at


def rewritten(change):
    def damage(path):
        path.write_text(json.dumps(change(json.loads(path.read_text()))))

    return damage


def with_offsets(offset):
    return rewritten(lambda old: old | {"offsets": dict.fromkeys(old["offsets"], offset)})


DAMAGE = {
    "empty": lambda path: path.write_bytes(b""),
    "cut": lambda path: path.write_bytes(path.read_bytes()[:-9]),
    "garbage": lambda path: path.write_bytes(b"\xff\0{" * 50),
    "nested": lambda path: path.write_bytes(b'{"pending":{"x":' + b"[" * 100_000),
    "another shape": rewritten(lambda old: {"offsets": 7}),
    "no fields": rewritten(lambda old: {}),
    "no checksum": rewritten(lambda old: {"offsets": {}, "pending": None}),
    "behind": with_offsets(0),
    "ahead": with_offsets(900_000),
    "removed": lambda path: path.unlink(),
}


@pytest.mark.parametrize("names", ["cursor.json", "cursor.copy", "cursor.json cursor.copy"])
def test_a_damaged_cursor_is_restored_exactly(worker, spool, counted, names):
    for number, (kind, damage) in enumerate(DAMAGE.items()):
        worker.visit(times=3)
        assert counted() == (5 * number + 3, 0)
        for name in names.split():
            damage(spool / name)
        worker.visit(times=2)
        assert counted() == (5 * number + 5, 0), kind


def test_a_cursor_from_earlier_loses_to_the_other_file(worker, spool, counted, caplog):
    worker.visit(times=3)
    counted()
    earlier = (spool / "cursor.json").read_bytes()
    worker.visit(times=2)
    counted()
    (spool / "cursor.json").write_bytes(earlier)
    assert counted() == (5, 0)
    assert "cursor.json was damaged or out of date" in caplog.text


@pytest.mark.parametrize("name", ["cursor.json", "cursor.copy"])
def test_a_file_lost_after_a_kill_at_any_write_changes_no_count(app, worker, spool, counted, name):
    counted()
    for step in count():
        worker.visit()
        (spool / name).write_bytes(b"")
        crashed = crashes_at(step, app.aggregator.drain, "pathlib", "replace")
        (spool / name).unlink()
        worker.visit()
        assert counted() == (2 * (step + 1), 0), f"after a crash at step {step}"
        if not crashed:
            break
    assert step >= 10


@pytest.mark.parametrize("is_applied", [False, True])
def test_a_format_1_cursor_is_followed(app, worker, spool, counted, is_applied):
    worker.visit(times=6)
    [segment] = spool.glob("*.hits")
    line = segment.read_bytes().index(b"\n") + 1
    pending = {"id": "0a1b", "spans": {segment.name: [line, 4 * line]}}
    cursor = {"offsets": {segment.name: line}, "pending": pending}
    (spool / "cursor.json").write_text(json.dumps(cursor))
    if is_applied:
        reader = SpoolReader(spool)
        app.counting.count_hits("0a1b", *reader.hits(reader.next_batch()))
    # The first of the six is before the offset.
    assert counted() == counted() == (5, 0)
