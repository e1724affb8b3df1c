"""What can be wrong in the file without any shelf noticing."""

from collections.abc import Iterator

from linklet.base.errors import quoted
from linklet.store.sqlite.database import Database

_SHOWN = 100
_LINKS = "SELECT code FROM links l WHERE"
# Each query gives the codes that its message is true of.
_QUERIES = {
    "The link {} has no code that leads to it.": f"""{_LINKS} NOT EXISTS (
        SELECT 1 FROM codes WHERE code = l.code AND link_id = l.id AND ended_at IS NULL)""",
    "The code {} leads to a link that is not there.": """
        SELECT code FROM codes WHERE ended_at IS NULL AND link_id NOT IN (SELECT id FROM links)""",
    "The link {} is missing from the search index.": f"""
        {_LINKS} id NOT IN (SELECT rowid FROM link_words)""",
    "The tags of {} differ from the index of tags.": """
        SELECT code FROM links
        LEFT JOIN (SELECT link_id, count(*) AS indexed_tags FROM link_tags GROUP BY 1)
            ON link_id = id
        WHERE coalesce(indexed_tags, 0)
            != (tags != '') + length(tags) - length(replace(tags, char(10), ''))""",
}


def faults(database: Database) -> Iterator[str]:
    for (line,) in database.read(f"PRAGMA integrity_check({_SHOWN})"):
        if line != "ok":
            yield f"The file is damaged: {' '.join(line.split())}."
    for message, sql in _QUERIES.items():
        for (code,) in database.read(f"{sql} LIMIT {_SHOWN}"):
            yield message.format(quoted(code))
