"""Tell a visitor's first visit of a day from later ones, in bounded memory.

Up to CAPACITY visitors it is exact. Past that it watches only half of the hash space, then a
quarter, and so on, and a new visitor in the watched part stands for 2, 4, ... visitors. The sum of
those weights has no bias, and a standard error under 0.5%.
"""

from array import array
from bisect import bisect_left

CAPACITY = 32_768

SeenState = tuple[int, bytes]


class Seen:
    __slots__ = ("_hashes", "_level")

    def __init__(self, state: SeenState = (0, b"")) -> None:
        self._level = state[0]
        self._hashes = array("I", state[1])

    def weight(self, visitor: int) -> int:
        """How many new visitors this 32-bit hash stands for: 0, or a power of 2."""
        level = self._level
        if visitor >> (32 - level):
            return 0
        hashes = self._hashes
        place = bisect_left(hashes, visitor)
        if place < len(hashes) and hashes[place] == visitor:
            return 0
        hashes.insert(place, visitor)
        if len(hashes) > CAPACITY:
            self._level += 1
            del hashes[bisect_left(hashes, 1 << (32 - self._level)) :]
        return 1 << level

    def state(self) -> SeenState:
        return self._level, self._hashes.tobytes()
