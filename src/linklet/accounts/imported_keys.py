"""API keys that another shortener made, and that its clients still send."""

import re

from linklet.base.errors import InvalidInput

# The length of YOURLS's tokens up to version 1.10, which hold 40 bits.
MIN_LENGTH = 10
MAX_LENGTH = 256
SAFE_LENGTH = 32


def parse_imported_key(text: str) -> str:
    """Validate another shortener's token. Errors never quote the token."""
    token = text.strip().removeprefix("\ufeff")
    if not MIN_LENGTH <= len(token) <= MAX_LENGTH:
        raise InvalidInput(f"A token has {MIN_LENGTH} to {MAX_LENGTH} characters.", "token")
    if not re.fullmatch("[!-~]+", token):
        raise InvalidInput("A token is one word of ASCII letters, digits and signs.", "token")
    return token


def is_short(key: str) -> bool:
    """Whether a key is short enough to be guessed. Only imported keys can be."""
    return MIN_LENGTH <= len(key) < SAFE_LENGTH
