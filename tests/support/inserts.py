"""Patterns of inserts into an ordered list, for the tests and the benchmark of its keys."""

from linklet import key_between
from linklet.base.ordering import make_room
from linklet.models.lists import MAX_ITEMS

_FIRST = key_between(None, None)
_SECOND = key_between(_FIRST, None)
# The neighbours of the first insert, and whether each later one goes after the one before it.
RUNS = {
    "appends": (None, None, True),
    "prepends": (None, None, False),
    "inserts running up in one gap": (_FIRST, _SECOND, True),
    "inserts running down in one gap": (_FIRST, _SECOND, False),
}


def longest_key(count, before, after, is_rising):
    longest = 0
    for _ in range(count):
        key = key_between(before, after)
        assert (before or "") < key < (after or "~")
        before, after = (key, after) if is_rising else (before, key)
        longest = max(longest, len(key))
    return longest


def zigzag(count):
    """Insert between the two newest. Yields the keys after each, and how many were renumbered.

    A full list drops its two ends to make room.
    """
    keys = []
    for _ in range(count):
        if len(keys) == MAX_ITEMS:
            keys = keys[1:-1]
        slot = len(keys) // 2
        key, writes = make_room(keys, slot)
        for index, new in writes:
            keys[index] = new
        keys.insert(slot, key)
        yield keys, len(writes)
