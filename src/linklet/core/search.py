"""What search means, for every store: each word of the query starts a word of the link."""

import unicodedata
from urllib.parse import unquote

import regex

from linklet.core.errors import InvalidInput
from linklet.core.link import LinkRecord
from linklet.core.text import parse_line

MAX_QUERY_LENGTH = 8192
FLAGGED = "§flagged"
"""The word of the links that a check has flagged. No query or text can have its sign."""
_MAX_QUERY_WORDS = 32
_MAX_LINK_WORDS = 256
_MAX_WORD_LENGTH = 32

# Scripts written without spaces, and emoji, give one word per character.
_SINGLE = r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Extended_Pictographic}]"
_FLAG = r"\p{Regional_Indicator}{1,2}"
_RUN = rf"[[\p{{L}}\p{{N}}\p{{M}}]--{_SINGLE}--\p{{Variation_Selector}}]+"
_WORD = regex.compile(f"{_SINGLE}|{_FLAG}|{_RUN}", regex.V1)
# The same for ASCII text, at a fifth of the cost.
_ASCII_WORDS = bytes(n if bytes([n]).isalnum() else ord(" ") for n in range(256)).lower()
_ASCII_SHAPES = bytes(ord("x" if bytes([n]).isalnum() else " ") for n in range(256))
_TOO_LONG = b"x" * (_MAX_WORD_LENGTH + 1)


def link_words(link: LinkRecord) -> list[str]:
    """The words under which a link is indexed."""
    texts = [link.code, link.title or "", *link.tags, link.url]
    if link.extras.aliases:
        texts += link.codes[1:]
    words = _words(" ".join(texts))[:_MAX_LINK_WORDS]
    return [*words, FLAGGED] if link.extras.flag else words


def query_words(query: str) -> list[str]:
    """The prefixes that a link must all have. An empty query has none, and matches any link."""
    query = parse_line(query, "q", MAX_QUERY_LENGTH)
    words = _words(query)[:_MAX_QUERY_WORDS]
    if query and not words:
        raise InvalidInput("q: a search needs a letter, a digit or an emoji.", "q")
    return words


def _words(text: str) -> list[str]:
    if "%" in text:
        text = unquote(text)
    if text.isascii():
        raw = text.encode()
        if _TOO_LONG not in raw.translate(_ASCII_SHAPES):
            return list(dict.fromkeys(raw.translate(_ASCII_WORDS).decode().split()))
    # A URL may spell an accent as a separate mark, as file names from macOS do.
    found = _WORD.findall(unicodedata.normalize("NFC", text.casefold()))
    return list(dict.fromkeys(word[:_MAX_WORD_LENGTH] for word in found))
