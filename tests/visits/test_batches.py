import os

import pytest

from linklet.visits.batches import SpoolReader
from tests.visits.browsers import CHROME


@pytest.fixture
def segment(worker, spool):
    """The segment of a worker that has written five equal lines, and still runs."""
    worker.visit(times=5)
    [path] = spool.glob("*.hits")
    return path


def first_line(segment):
    return segment.read_bytes().partition(b"\n")[0] + b"\n"


def overwrite(segment, offset, data):
    with segment.open("r+b") as file:
        file.seek(offset)
        file.write(data)


def test_a_batch_keeps_its_id_and_bounds_until_it_is_done(worker, spool):
    def next_batch(*, done):
        reader = SpoolReader(spool)
        with reader.exclusive():
            batch = reader.next_batch()
            count = sum(map(len, reader.hits(batch)))
            if done:
                reader.mark_done(batch)
            return batch.id, count

    worker.visit(times=3)
    first_id, _ = next_batch(done=False)
    worker.visit(times=2)
    assert next_batch(done=True) == (first_id, 3)
    second_id, count = next_batch(done=True)
    assert second_id != first_id
    assert count == 2


def test_a_backlog_is_cut_into_bounded_batches_and_drained_whole(worker, spool, counted):
    worker.visit(times=36_000, agent=CHROME.ljust(512, "x"))
    reader = SpoolReader(spool)
    with reader.exclusive():
        assert len(reader.next_batch().spans) < len(list(spool.glob("*.hits")))
    assert counted() == (36_000, 0)


def test_a_line_that_is_being_written_waits_for_its_end(segment, counted):
    line = first_line(segment)
    # A copy into memory may finish its end before its middle.
    overwrite(segment, 5 * len(line), line[:20] + bytes(20) + line[40:])
    assert counted() == (5, 0)
    overwrite(segment, 5 * len(line), line)
    assert counted() == (6, 0)


def test_the_torn_last_line_of_a_dead_worker_is_dropped(worker, segment, counted):
    worker.close()
    line = first_line(segment)
    overwrite(segment, 5 * len(line), line[:20])
    assert counted() == (5, 0)
    assert not segment.exists()


@pytest.mark.parametrize(
    "damage", [bytes(20), b"\xff" * 20, b'"\n{}\n'], ids=["hole", "bytes", "text"]
)
def test_the_lines_around_damage_still_count(worker, segment, counted, caplog, damage):
    worker.close()
    overwrite(segment, 2 * len(first_line(segment)) + 40, damage)
    assert counted() == (4, 0)
    assert f"{segment.name} is damaged" in caplog.text
    assert not segment.exists()


@pytest.mark.parametrize("lines", [0, 2])
def test_a_truncated_segment_gives_its_whole_lines(worker, segment, counted, lines):
    worker.close()
    os.truncate(segment, lines * len(first_line(segment)) + 10)
    assert counted() == (lines, 0)
    assert not segment.exists()


def test_a_segment_lost_from_a_batch_does_not_block_the_rest(
    segment, new_worker, spool, counted, caplog
):
    new_worker().visit(times=2)
    reader = SpoolReader(spool)
    with reader.exclusive():
        reader.next_batch()
    segment.unlink()
    assert counted() == (2, 0)
    assert f"{segment.name} is missing" in caplog.text


def test_a_half_made_segment_is_removed_once_it_is_old(segment, spool, counted):
    old, fresh = spool / "old.new", spool / "fresh.new"
    old.touch()
    fresh.touch()
    os.utime(old, (0, 0))
    assert counted() == (5, 0)
    assert list(spool.glob("*.new")) == [fresh]
