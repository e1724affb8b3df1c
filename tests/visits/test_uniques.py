import random

import pytest

from linklet.visits.uniques import CAPACITY, Seen


def test_visitors_are_exact_up_to_the_capacity():
    visitors = [0, 2**32 - 1, *random.Random(1).sample(range(1, 2**32 - 1), CAPACITY - 2)]
    seen = Seen()
    assert {seen.weight(visitor) for visitor in visitors} == {1}
    again = Seen(seen.state())
    assert {again.weight(visitor) for visitor in visitors} == {0}


@pytest.mark.parametrize("size", [CAPACITY + 1, 70_000, 1_000_000])
def test_a_larger_crowd_is_counted_within_two_percent_in_the_same_memory(size):
    visitors = random.Random(size).sample(range(2**32), size)
    seen = Seen()
    assert sum(map(seen.weight, visitors)) == pytest.approx(size, rel=0.02)
    assert len(seen.state().hashes) <= 4 * CAPACITY
    assert not any(map(Seen(seen.state()).weight, visitors))
