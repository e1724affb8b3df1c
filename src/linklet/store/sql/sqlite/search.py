"""The full-text index of links, in FTS5."""

from collections.abc import Sequence

from linklet.models.account import FIRST_ADMIN_ID
from linklet.models.link import LinkRecord
from linklet.models.search import link_words
from linklet.store.protocols import LinkFilter
from linklet.store.sql.dialect import Database, Match, scalar

# A link's owner, and its being public, are indexed as terms too, so the index itself can filter by
# them. Those terms start with this sign, which no word has.
_MARK = "§"
_MAX_COMPLETIONS = 16
_FEW_MATCHES = 5000


class Fts5Index:
    def __init__(self, database: Database) -> None:
        self._database = database

    def text_of(self, link: LinkRecord) -> str:
        words, is_marked = link_words(link), link.public or link.owner != FIRST_ADMIN_ID
        return " ".join([*words, *_filter_terms(link.owner, link.public)] if is_marked else words)

    def add(self, texts: Sequence[tuple[int, str]]) -> None:
        self._database.dialect.insert_rows("link_words", ("rowid", "words"), texts)

    def remove(self, link_id: int) -> None:
        self._database.execute("DELETE FROM link_words WHERE rowid = ?", (link_id,))

    def match(self, where: LinkFilter) -> Match:
        filters = _filter_terms(where.owner, where.public_at is not None)
        query = " AND ".join([*map(self._starting, where.words), *filters])
        return Match("w.rowid", "link_words w", "link_words MATCH ?", query)

    def is_quick(self, prefix: str) -> bool:
        """Whether a prefix has few completions, or few matches."""
        if self._completions(prefix):
            return True
        sql = "SELECT count(*) FROM (SELECT 1 FROM link_terms WHERE term BETWEEN ? AND ? LIMIT ?)"
        matches = scalar(self._database, sql, prefix, prefix + "\U0010ffff", _FEW_MATCHES)
        return bool(matches < _FEW_MATCHES)

    def _starting(self, prefix: str) -> str:
        """The query for a prefix: a list of whole terms, if it has few completions.

        FTS5 reads every match of a prefix before it returns the first, but reads the matches of
        whole terms only as they are needed.
        """
        if terms := self._completions(prefix):
            return "(" + " OR ".join(f'"{term}"' for term in terms) + ")"
        return f'"{prefix}"*'

    def _completions(self, prefix: str) -> set[str] | None:
        """The prefix and the indexed terms that start with it. None if there are many."""
        terms, term = {prefix}, prefix
        while len(terms) <= _MAX_COMPLETIONS:
            sql = "SELECT term FROM link_terms WHERE term >= ? LIMIT 1"
            term = scalar(self._database, sql, term + "\1")
            if term is None or not term.startswith(prefix):
                return terms
            terms.add(term)
        return None


def _filter_terms(owner: int | None, is_public: bool) -> list[str]:
    terms = [] if owner in (None, FIRST_ADMIN_ID) else [f"{_MARK}{owner}"]
    return [*terms, _MARK] if is_public else terms
