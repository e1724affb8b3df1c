"""What search means, for every store: each word of the query starts a word of the link."""

from urllib.parse import unquote

import regex

from linklet.core.errors import InvalidInput
from linklet.core.link import LinkRecord
from linklet.core.text import parse_line

MAX_QUERY_LENGTH = 8192
_MAX_QUERY_WORDS = 32
_MAX_LINK_WORDS = 256
_MAX_WORD_LENGTH = 32

# Scripts written without spaces, and emoji, give one word per character.
_SINGLE = r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Extended_Pictographic}]"
_WORD = regex.compile(rf"{_SINGLE}|[[\p{{L}}\p{{N}}\p{{M}}]--{_SINGLE}--\ufe0f]+", regex.V1)


def link_words(link: LinkRecord) -> list[str]:
    """The words under which a link is indexed."""
    return _words(" ".join([link.code, link.title or "", *link.tags, link.url]))[:_MAX_LINK_WORDS]


def query_words(query: str) -> list[str]:
    """The prefixes that a link must all have. An empty query has none, and matches any link."""
    query = parse_line(query, "q", MAX_QUERY_LENGTH)
    words = _words(query)[:_MAX_QUERY_WORDS]
    if query and not words:
        raise InvalidInput("q: a search needs a letter, a digit or an emoji.", "q")
    return words


def _words(text: str) -> list[str]:
    found = _WORD.findall(unquote(text).casefold())
    return list(dict.fromkeys(word[:_MAX_WORD_LENGTH] for word in found))
