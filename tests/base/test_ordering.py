from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from linklet import InvalidInput, key_between
from linklet.base.ordering import _FLOORS, MAX_KEY_BYTES, _encode, make_room
from tests.support.inserts import RUNS, longest_key, zigzag

LARGEST = _FLOORS[-1] - 1
# Where an integer's width changes, and where there is no further one.
EDGES = [size for floor in _FLOORS for size in (floor - 1, floor, floor + 1) if size <= LARGEST]
sizes = st.one_of(st.integers(1, 3), st.sampled_from(EDGES), st.integers(1, LARGEST))
integers = st.builds(int.__mul__, sizes, st.sampled_from([1, -1]))
sequences = st.lists(integers, max_size=4).map(lambda numbers: [*numbers, 0])


def is_rising(keys):
    return all(low < high for low, high in pairwise(keys))


def test_stored_keys_keep_their_meaning():
    assert key_between(None, None) == "V"
    assert key_between("V", None) == "WV"
    assert key_between(None, "V") == "UV"
    assert key_between("V", "WV") == "WUV"
    assert key_between("pV", None) == "q0V"


@given(st.lists(integers, max_size=2), sequences, sequences)
def test_keys_sort_as_their_integers_do_and_any_two_have_one_between(shared, one, other):
    low, high = (_encode(shared + numbers) for numbers in sorted([one, other]))
    assert is_rising([key_between(None, low), low, key_between(low, None)])
    if one != other:
        key = key_between(low, high)
        assert is_rising([low, key_between(low, key), key, key_between(key, high), high])
        assert key.isascii()
        assert key.isalnum()


def test_there_is_a_key_beyond_the_largest_integer():
    top, bottom = _encode([LARGEST]), _encode([-LARGEST])
    assert longest_key(100, top, None, True) == len(top) + 3
    assert longest_key(100, None, bottom, False) == len(bottom) + 3


@pytest.mark.parametrize("name", RUNS)
def test_a_run_of_inserts_keeps_its_keys_short(name):
    assert longest_key(5000, *RUNS[name]) <= 7


@pytest.mark.parametrize("text", ["", "W", "VV", "VW", "q", "qV", "W V", "é", "0" * 12 + "V"])
def test_text_that_is_no_key_is_refused_by_name(text):
    with pytest.raises(InvalidInput, match=r"before: .* is not a key"):
        key_between(text, None)
    with pytest.raises(InvalidInput, match=r"after: .* is not a key"):
        key_between(None, text)


@pytest.mark.parametrize("pair", [("V", "V"), ("WV", "V")])
def test_neighbours_out_of_order_are_refused(pair):
    with pytest.raises(InvalidInput, match="is not below"):
        key_between(*pair)


def test_zigzag_inserts_renumber_a_few_neighbours_and_only_at_the_limit():
    renumbered, longest = [], 0
    for keys, rows in zigzag(500):
        assert is_rising(keys)
        assert not rows or longest >= MAX_KEY_BYTES - 1
        longest = max(map(len, keys))
        assert longest <= MAX_KEY_BYTES
        renumbered.append(rows)
    assert 0 < sum(renumbered) < 5 * 500
    assert max(renumbered) < 500 / 2


@given(st.data())
def test_making_room_keeps_the_order_after_every_write_even_among_equal_keys(data):
    *_, (crowded, _) = zigzag(data.draw(st.integers(1, 140)))
    twins = data.draw(st.lists(st.sampled_from(crowded), max_size=5))
    keys = sorted(crowded + twins)
    slots = [len(keys) // 2, *(keys.index(twin) + 1 for twin in twins)]
    slot = data.draw(st.sampled_from(slots) | st.integers(0, len(keys)))

    key, writes = make_room(keys, slot)
    for index, new in writes:
        keys[index] = new
        assert keys == sorted(keys)
        assert keys.count(new) == 1
    assert is_rising([*keys[:slot][-1:], key, *keys[slot:][:1]])
    assert len(key) <= MAX_KEY_BYTES
