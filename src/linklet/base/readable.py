"""`readable` codes: random base-57 characters and a check character.

The character at distance i from the end has weight 2**i, and a valid code sums to 0 modulo 57.
A wrong character changes the sum by 2**i * d, and a swap of neighbours by 2**i * (2d - d).
As 2 is a unit modulo 57, neither is ever 0.
"""

import secrets

ALPHABET = "23456789ABCDEFGHJKLMNPQRSTUVWXYZabcdefghjkmnpqrstuvwxyz-_"
_BASE = len(ALPHABET)
_VALUES = {character: value for value, character in enumerate(ALPHABET)}
_LOOK_ALIKES = "0oO1iIl"


def generate(length: int) -> str:
    """A code of `length` random characters plus the check character."""
    while True:
        number = secrets.randbelow(_BASE**length)
        body = "".join(ALPHABET[number // _BASE**place % _BASE] for place in range(length))
        code = body + ALPHABET[-2 * _weigh(body) % _BASE]
        if code[0] not in "-_" and code[-1] not in "-_":
            return code


def is_valid(code: str) -> bool:
    return all(character in _VALUES for character in code) and _weigh(code) == 0


def is_mistyped(code: str, length: int) -> bool:
    """Whether `code` has the shape of a readable code, but fails the check."""
    return (
        len(code) == length + 1
        and all(character in _VALUES or character in _LOOK_ALIKES for character in code)
        and not is_valid(code)
    )


def corrections(code: str) -> list[str]:
    """Return the valid codes that differ from `code` by one character or one adjacent swap."""
    places = range(len(code))
    replaced = [code[:i] + other + code[i + 1 :] for i in places for other in ALPHABET]
    swapped = [code[:i] + code[i + 1] + code[i] + code[i + 2 :] for i in places[:-1]]
    return [candidate for candidate in dict.fromkeys(replaced + swapped) if is_valid(candidate)]


def _weigh(code: str) -> int:
    total = 0
    for character in code:
        total = (2 * total + _VALUES[character]) % _BASE
    return total
