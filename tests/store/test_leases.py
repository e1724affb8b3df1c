import time

import pytest

from linklet.base.errors import StoreError
from linklet.store.leases import Lease
from tests.store.threads import at_once

NUMBERS = range(1, 10**9)


class Watched:
    """The real counters, with a list of the block sizes that were asked for."""

    def __init__(self, counters, delay=0):
        self._counters = counters
        self._delay = delay
        self.give_back = counters.give_back
        self.asked = []

    def take(self, name, count, numbers):
        self.asked.append(count)
        time.sleep(self._delay)
        return self._counters.take(name, count, numbers)


def test_quiet_processes_take_consecutive_numbers(store, other_store):
    leases = [Lease(each.counters, "a", NUMBERS) for each in (store, other_store)]
    assert [leases[n % 2].take(1) for n in range(6)] == [[1], [2], [3], [4], [5], [6]]


def test_a_burst_spares_the_counter_and_takes_a_bounded_block(store):
    counters = Watched(store.counters)
    lease = Lease(counters, "a", NUMBERS, max_ahead=200)
    assert [lease.take(1)[0] for _ in range(5000)] == list(range(1, 5001))
    assert len(counters.asked) < 250
    assert max(counters.asked) == 201


def test_what_a_burst_left_unused_goes_to_the_next_process(store):
    counters = Watched(store.counters)
    lease = Lease(counters, "a", NUMBERS)
    lease.take(80)
    lease.take(1)
    assert sum(counters.asked) > 81
    lease.release()
    assert Lease(counters, "a", NUMBERS).take(1) == [82]
    assert lease.take(1) == [83]


def test_a_block_is_not_given_back_over_a_later_one(store):
    first, second = (Lease(store.counters, "a", NUMBERS) for _ in range(2))
    first.put_back(first.take(3)[1:])
    assert second.take(1) == [4]
    first.release()
    assert second.take(1) == [5]


def test_numbers_that_were_put_back_come_first_until_they_are_too_old(store):
    patient = Lease(store.counters, "a", range(1, 5))
    patient.put_back(patient.take(3)[:2])
    assert [patient.take(1), patient.take(9), patient.take(1)] == [[1], [2, 4], []]
    hasty = Lease(store.counters, "b", NUMBERS, max_seconds=0)
    hasty.put_back(hasty.take(3))
    assert hasty.take(1) == [4]


def test_threads_of_two_processes_never_share_a_number(store, other_store):
    leases = [Lease(each.counters, "a", NUMBERS) for each in (store, other_store)]

    def work(n):
        numbers = [number for _ in range(50) for number in leases[n % 2].take(2)]
        leases[n % 2].release()
        return numbers

    assert len({number for numbers in at_once(8, work) for number in numbers}) == 800


def test_callers_that_waited_for_a_failing_store_fail_with_it_and_not_one_by_one(store):
    counters = Watched(store.counters, delay=0.3)
    lease = Lease(counters, "a", NUMBERS)
    store.close()

    def fail(_):
        with pytest.raises(StoreError):
            lease.take(1)

    at_once(8, fail)
    asked = len(counters.asked)
    assert asked < 8
    fail(0)
    assert len(counters.asked) == asked + 1
