"""The full-text index of links: what goes into it, and how it is asked."""

from collections.abc import Sequence

from linklet.models.account import FIRST_ADMIN_ID
from linklet.models.link import LinkRecord
from linklet.store.protocols import LinkFilter
from linklet.store.sqlite.database import Database

# No word has this sign. As terms, a link's owner and its being public narrow a search at once.
_MARK = "§"
_MAX_COMPLETIONS = 16
_FEW_MATCHES = 5000


def indexed_text(link: LinkRecord, words: Sequence[str]) -> str:
    is_marked = link.public or link.owner != FIRST_ADMIN_ID
    return " ".join([*words, *_marks(link.owner, link.public)] if is_marked else words)


def match_query(database: Database, where: LinkFilter) -> str:
    marks = _marks(where.owner, where.public_at is not None)
    return " AND ".join([*(_starting(database, word) for word in where.words), *marks])


def _marks(owner: int | None, is_public: bool) -> list[str]:
    marks = [] if owner in (None, FIRST_ADMIN_ID) else [f"{_MARK}{owner}"]
    return [*marks, _MARK] if is_public else marks


def is_quick(database: Database, prefix: str) -> bool:
    """Whether a prefix can be spelled out, or has few matches."""
    if _completions(database, prefix):
        return True
    [(matches,)] = database.read(
        "SELECT count(*) FROM (SELECT 1 FROM link_terms WHERE term >= ? AND term <= ? LIMIT ?)",
        (prefix, prefix + "\U0010ffff", _FEW_MATCHES),
    )
    return bool(matches < _FEW_MATCHES)


def _starting(database: Database, prefix: str) -> str:
    """FTS5 reads every match of a prefix before it gives the first, but those of whole terms only
    as they are needed. So a prefix with few completions is spelled out."""
    if terms := _completions(database, prefix):
        return "(" + " OR ".join(f'"{term}"' for term in terms) + ")"
    return f'"{prefix}"*'


def _completions(database: Database, prefix: str) -> set[str] | None:
    """The prefix and the terms that start with it. None if there are many."""
    terms, least = {prefix}, prefix + "\1"
    while len(terms) <= _MAX_COMPLETIONS:
        rows = database.read("SELECT term FROM link_terms WHERE term >= ? LIMIT 1", (least,))
        if not rows or not rows[0][0].startswith(prefix):
            return terms
        terms.add(rows[0][0])
        least = rows[0][0] + "\1"
    return None
