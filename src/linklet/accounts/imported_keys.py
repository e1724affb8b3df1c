"""API keys that another shortener made, and that its clients still send."""

import re

from linklet.base.errors import InvalidInput

# That of YOURLS's tokens up to 1.10, which are 40 bits.
MIN_LENGTH = 10
MAX_LENGTH = 256
SAFE_LENGTH = 32


def parse_imported_key(text: str) -> str:
    """A refusal never quotes the token."""
    token = text.strip().removeprefix("\ufeff")
    if not MIN_LENGTH <= len(token) <= MAX_LENGTH:
        raise InvalidInput(f"A token has {MIN_LENGTH} to {MAX_LENGTH} characters.", "token")
    if not re.fullmatch("[!-~]+", token):
        raise InvalidInput("A token is one word of ASCII letters, digits and signs.", "token")
    return token


def is_short(key: str) -> bool:
    """Whether it could be a key that is within reach of guessing. Linklet makes none so short."""
    return MIN_LENGTH <= len(key) < SAFE_LENGTH
