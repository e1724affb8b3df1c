"""A link as rows, and the quick way to add many: a few statements for all, not several for each."""

from collections.abc import Sequence
from functools import cache
from itertools import chain
from typing import Any

import apsw
import msgspec
from msgspec.structs import replace

from linklet.base.codes import CodeKind, fold
from linklet.base.text import tag_key
from linklet.models.link import NO_EXTRAS, LinkRecord
from linklet.models.search import link_words
from linklet.store.protocols import Claim
from linklet.store.sqlite.database import Database, Row, as_list
from linklet.store.sqlite.events import add_event
from linklet.store.sqlite.search import indexed_text

_ROWS_PER_STATEMENT = 50
_CODES = "codes (code, link_id, folded)"
_WORDS = "link_words (rowid, words)"
_NO_PARTS = (None, None, None)
_IS_FOLDED = frozenset(kind for kind in CodeKind if kind.is_folded)
_IGNORES_CASE = frozenset(kind for kind in CodeKind if kind.ignores_case)
_encode = msgspec.json.Encoder().encode


def link_values(link: LinkRecord) -> Row:
    """The columns of `links` after the id."""
    split = link.split
    return (
        link.version,
        link.owner,
        link.code,
        link.kind,
        split.layout if split else link.url,
        link.created_at,
        link.expires_at,
        link.title,
        "\n".join(link.tags),
        link.public,
        link.reuse_key,
        *((*split.keys, None)[:3] if split else _NO_PARTS),
        None if link.extras == NO_EXTRAS else _encode(link.extras).decode(),
    )


def add_many(database: Database, claims: Sequence[Claim]) -> list[LinkRecord | None]:
    """`LinkStore.add`, for claims that replace no tombstone."""
    # Other processes wait while the write lock is held, so all that can be is done before.
    links = [claim.link for claim in claims]
    events = [(i, claim.event) for i, claim in enumerate(claims) if claim.event]
    values = [link_values(link) for link in links]
    texts = [indexed_text(link, link_words(link)) for link in links]
    tags = [(tag_key(tag), i, link.public) for i, link in enumerate(links) for tag in link.tags]
    codes = [link.code for link in links]
    folds = [fold(link.code) if link.kind in _IS_FOLDED else None for link in links]
    # In order, each page of an index is met once.
    order = sorted(range(len(links)), key=codes.__getitem__)
    asked = as_list([codes[i] for i in order]), as_list(sorted(filter(None, folds)))

    def work(db: apsw.Connection) -> list[int | None]:
        ids = _new_ids(db, links, folds, *asked)
        _insert(db, "links", [(id_, *row) for id_, row in zip(ids, values, strict=True) if id_])
        _insert(db, _CODES, [(codes[i], ids[i], folds[i]) for i in order if ids[i]])
        _insert(db, "link_tags", [(key, ids[i], public) for key, i, public in tags if ids[i]])
        _insert(db, _WORDS, [row for row in zip(ids, texts, strict=True) if row[0]])
        for i, event in events:
            if link_id := ids[i]:
                add_event(db, event, link_id)
        return ids

    ids = database.write(work)
    return [replace(link, id=id_) if id_ else None for link, id_ in zip(links, ids, strict=True)]


def _new_ids(
    db: apsw.Connection,
    links: Sequence[LinkRecord],
    folds: Sequence[str | None],
    code_list: str,
    fold_list: str,
) -> list[int | None]:
    """None for a link whose code or reuse key is held, by a stored one or an earlier of these."""
    codes = _held(db, "code", code_list)
    folded = _held(db, "folded", fold_list)
    sql = "SELECT reuse_key FROM links WHERE reuse_key = ?"
    wanted = [(link.reuse_key,) for link in links if link.reuse_key]
    keys = {key for (key,) in db.executemany(sql, wanted)}
    last = db.execute("SELECT seq FROM sqlite_sequence WHERE name = 'links'").get or 0
    ids: list[int | None] = []
    for link, its_fold in zip(links, folds, strict=True):
        key = link.reuse_key
        if link.code in codes or key in keys or (its_fold in folded and link.kind in _IGNORES_CASE):
            ids.append(None)
            continue
        codes.add(link.code)
        folded.add(its_fold)
        if key:
            keys.add(key)
        ids.append(last := last + 1)
    return ids


def _held(db: apsw.Connection, column: str, listed: str) -> set[Any]:
    sql = f"SELECT value FROM json_each(?) CROSS JOIN codes ON {column} = value"
    return {value for (value,) in db.execute(sql, (listed,))}


def _insert(db: apsw.Connection, table: str, rows: list[Row]) -> None:
    whole = len(rows) - len(rows) % _ROWS_PER_STATEMENT
    for start in range(0, whole, _ROWS_PER_STATEMENT):
        some = rows[start : start + _ROWS_PER_STATEMENT]
        db.execute(_statement(table, len(rows[0]), len(some)), tuple(chain.from_iterable(some)))
    if rest := rows[whole:]:
        db.executemany(_statement(table, len(rows[0]), 1), rest)


@cache
def _statement(table: str, width: int, count: int) -> str:
    # A failure rolls back the transaction anyway. OR FAIL spares each statement a journal.
    row = f"({', '.join('?' * width)})"
    return f"INSERT OR FAIL INTO {table} VALUES {', '.join([row] * count)}"
