from tests.store.threads import at_once

NUMBERS = range(57, 2**62)


def test_a_counter_starts_with_its_numbers_and_goes_on_in_any_process(store, other_store):
    assert store.counters.take("a", 3, NUMBERS) == range(57, 60)
    assert other_store.counters.take("a", 1, NUMBERS) == range(60, 61)
    assert store.counters.take("b", 1, NUMBERS) == range(57, 58)


def test_a_counter_is_exact_beyond_32_bits_and_beyond_a_float(store):
    store.counters.take("a", 2**31 - 58, NUMBERS)
    assert store.counters.take("a", 2**60, NUMBERS) == range(2**31 - 1, 2**60 + 2**31 - 1)
    assert list(store.counters.take("a", 1, NUMBERS)) == [2**60 + 2**31 - 1]


def test_a_counter_stops_at_its_end_and_loses_nothing_when_the_end_moves(store):
    ends = [4, 4, 4, 2, 9]
    blocks = [list(store.counters.take("a", 2, range(1, end))) for end in ends]
    assert blocks == [[1, 2], [3], [], [], [4, 5]]


def test_only_the_last_block_can_be_given_back(store):
    first, second = (store.counters.take("a", 5, NUMBERS) for _ in range(2))
    assert not store.counters.give_back("a", first)
    assert not store.counters.give_back("b", second)
    assert store.counters.give_back("a", second)
    assert not store.counters.give_back("a", second)
    assert store.counters.give_back("a", first[3:])
    assert list(store.counters.take("a", 1, NUMBERS)) == [60]


def test_parallel_callers_get_every_number_once(store, other_store):
    blocks = at_once(16, lambda n: (store, other_store)[n % 2].counters.take("a", 3, range(1, 41)))
    assert sorted(number for block in blocks for number in block) == list(range(1, 41))
