"""Keys that keep a list in order, so that an insert or a move writes one row.

A key is a sequence of signed integers that ends with its only 0, written so that keys sort as
their sequences do. The first character of an integer has its sign, and either its value or how
many digits follow. A run of inserts counts up or down in one integer, so a key grows with the
logarithm of the run's length.
"""

import string
from collections.abc import Sequence
from itertools import count

from linklet.base.errors import InvalidInput, quoted

MAX_KEY_BYTES = 64

_DIGITS = string.digits + string.ascii_uppercase + string.ascii_lowercase
_VALUES = {digit: value for value, digit in enumerate(_DIGITS)}
_BASE = len(_DIGITS)
_ZERO = _BASE // 2
_SMALL = 20
_MAX_WIDTH = 10
# The lowest magnitude that takes each number of digits.
_FLOORS = [_SMALL + sum(_BASE**n for n in range(width)) for width in range(_MAX_WIDTH + 2)]
_TOO_LARGE = _FLOORS[-1]
# Each doubling of a renumbered range must shorten its keys this much, so large ranges are rare.
_GAIN_BYTES = 3


def key_between(before: str | None, after: str | None) -> str:
    """A short key that sorts after `before` and before `after`. None is that end of the list.

    Keys are ASCII letters and digits, to be compared as bytes. Raises InvalidInput for text that
    is not such a key, and unless `before` is less than `after`.
    """
    low = [-_TOO_LARGE] if before is None else _decode(before, "before")
    high = [_TOO_LARGE] if after is None else _decode(after, "after")
    if low >= high:
        raise InvalidInput(f"The key {quoted(before or '')} is not below {quoted(after or '')}.")
    if before is None and after is None:
        return _encode([0])
    if after is None:
        return _encode(_beside(low, 0, 1))
    if before is None:
        return _encode(_beside(high, 0, -1))
    at = 0
    while low[at] == high[at]:
        at += 1
    if high[at] - low[at] > 1:
        return _encode([*low[:at], (low[at] + high[at]) // 2])
    # In a run of inserts the longer neighbour is the newer key, so step from that one.
    if len(low) >= len(high):
        return _encode(_beside(low, at + 1, 1))
    return _encode(_beside(high, at + 1, -1))


def make_room(keys: Sequence[str], slot: int) -> tuple[str, list[tuple[int, str]]]:
    """Return a key for a new item before `keys[slot]`, and the (index, key) writes to do first.

    Writes are needed only if the neighbours have equal keys, or the new key would be longer than
    MAX_KEY_BYTES. The list keeps its order after each write, so the writes can be interrupted.
    """
    for doublings in count():
        reach = (1 << doublings) - 1
        start, stop = max(0, slot - reach), min(len(keys), slot + reach)
        before = keys[start - 1] if start else None
        after = keys[stop] if stop < len(keys) else None
        if before is not None and before == after:
            continue
        fresh = [before := key_between(before, after) for _ in range(start, stop + 1)]
        is_whole_list = stop - start == len(keys)
        if is_whole_list or max(map(len, fresh)) <= MAX_KEY_BYTES - doublings * _GAIN_BYTES:
            break
    key = fresh.pop(slot - start)
    writes = list(enumerate(fresh, start))
    # Written in this order, no key overtakes a neighbour that has not moved yet.
    falling = [(index, new) for index, new in writes if new < keys[index]]
    rising = [(index, new) for index, new in reversed(writes) if new > keys[index]]
    return key, falling + rising


def _beside(numbers: list[int], at: int, step: int) -> list[int]:
    """Add `step` to the integer at index `at`, or to the first later one that has room for it."""
    while abs(numbers[at] + step) == _TOO_LARGE:
        at += 1
    return [*numbers[:at], numbers[at] + step]


def _encode(numbers: list[int]) -> str:
    return "".join(map(_written, numbers if numbers[-1] == 0 else [*numbers, 0]))


def _written(number: int) -> str:
    size = abs(number)
    if size <= _SMALL:
        return _DIGITS[_ZERO + number]
    width = 1
    while size >= _FLOORS[width + 1]:
        width += 1
    rest, head = size - _FLOORS[width], _SMALL + width
    if number < 0:
        rest, head = _BASE**width - 1 - rest, -head
    digits = [_DIGITS[rest // _BASE**place % _BASE] for place in reversed(range(width))]
    return _DIGITS[_ZERO + head] + "".join(digits)


def _decode(key: str, field: str) -> list[int]:
    numbers: list[int] = []
    try:
        values = iter([_VALUES[character] for character in key])
        for value in values:
            number = value - _ZERO
            if (width := abs(number) - _SMALL) > 0:
                rest = 0
                for _ in range(width):
                    rest = rest * _BASE + next(values)
                floor = _FLOORS[width]
                number = floor + rest if number > 0 else rest + 1 - _BASE**width - floor
            numbers.append(number)
        if numbers.index(0) == len(numbers) - 1 and min(numbers) > -_TOO_LARGE:
            return numbers
    except (KeyError, StopIteration, ValueError):
        pass
    raise InvalidInput(f"{field}: {quoted(key)} is not a key from key_between.", field)
