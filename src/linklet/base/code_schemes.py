"""The schemes in which a code is a number, and codes made from a URL's hash."""

import hashlib
from string import ascii_lowercase, ascii_uppercase, digits
from typing import Literal

from linklet.base import readable
from linklet.base.codes import MAX_CODE_LENGTH
from linklet.base.errors import InvalidInput, quoted

NumberScheme = Literal["base57", "base62", "base62-letters", "shortest"]
Scheme = Literal["readable", "hash", NumberScheme]

_ALPHABETS = {
    "base57": readable.ALPHABET,
    "base62": digits + ascii_lowercase + ascii_uppercase,
    "base62-letters": ascii_lowercase + ascii_uppercase + digits,
    "shortest": ascii_lowercase + ascii_uppercase + digits,
}
# Both stores count in signed 64-bit integers.
_LAST_NUMBER = 2**62


def encode(number: int, scheme: NumberScheme = "base62", length: int = 6) -> str:
    """The code of a number. `base62` and `base62-letters` pad it to `length`.

    In `shortest`, 1 is `a`, 62 is `9` and 63 is `aa`.
    """
    alphabet = _alphabet(scheme)
    first = 1 if scheme == "shortest" else 0
    refusal = f"number: expected a whole number from {first} that fits a code."
    if type(number) is not int or number < first:
        raise InvalidInput(refusal, "number")
    if type(length) is not int or not 1 <= length <= MAX_CODE_LENGTH:
        raise InvalidInput(f"length: expected 1 to {MAX_CODE_LENGTH}.", "length")
    code = ""
    while number:
        if len(code) == MAX_CODE_LENGTH:
            raise InvalidInput(refusal, "number")
        number, digit = divmod(number - first, len(alphabet))
        code = alphabet[digit] + code
    return code.rjust(length if scheme.startswith("base62") else 1, alphabet[0])


def decode(code: str, scheme: NumberScheme = "base62") -> int:
    """The number of a code: the inverse of `encode`."""
    alphabet = _alphabet(scheme)
    if not (isinstance(code, str) and 0 < len(code) <= MAX_CODE_LENGTH) or code.strip(alphabet):
        raise InvalidInput(f"{quoted(str(code))} is not a {scheme} code.", "code")
    first = 1 if scheme == "shortest" else 0
    number = 0
    for character in code:
        number = number * len(alphabet) + alphabet.index(character) + first
    return number


def generated_numbers(scheme: NumberScheme, length: int) -> range:
    """Return the numbers that a site's counter may use, for codes of at most `length`."""
    last = decode(_alphabet(scheme)[-1] * length, scheme)
    return range(57 if scheme == "base57" else 1, min(last, _LAST_NUMBER) + 1)


def hash_code(url: str, probe: int, length: int) -> str:
    """Return a code from the URL's hash. If the code for `probe` 0 is taken, try 1, and so on."""
    digest = hashlib.sha256((f"{probe} {url}" if probe else url).encode()).digest()
    return encode(int.from_bytes(digest) % 62**length, "base62", length)


def _alphabet(scheme: str) -> str:
    if scheme not in _ALPHABETS:
        raise InvalidInput(f"scheme: expected one of {', '.join(_ALPHABETS)}.", "scheme")
    return _ALPHABETS[scheme]
