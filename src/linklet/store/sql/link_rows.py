"""A link as rows: one in `links`, one for each tag, and its words in the search index."""

from collections.abc import Sequence

import msgspec

from linklet.base.codes import CodeKind
from linklet.base.text import tag_key
from linklet.models.link import NO_EXTRAS, Extras, LinkOrTombstone, LinkRecord, Tombstone, UrlParts
from linklet.store.sql.dialect import Database, Row

# `_link_values` and `to_link` follow the order of these.
_FIELDS = (
    *("id", "version", "owner", "code", "kind", "url", "created_at", "expires_at", "title"),
    *("tags", "public", "reuse_key", "origin_key", "path_key", "query_key", "extras"),
)
# These are only written: the model computes them for queries.
_WRITTEN = (*_FIELDS, "listed_from", "listed_until", "collect_at", "collect_traits")
_WIDTH = len(_FIELDS)

LINK = ", ".join(f"l.{name}" for name in _FIELDS)
TOMBSTONE = "c.link_id, c.last_owner, c.code, c.last_kind, c.ended_at, c.expired, c.free_at"
CODES_WITH_LINKS = "codes c LEFT JOIN links l ON l.id = c.link_id AND c.ended_at IS NULL"

_KINDS = tuple(CodeKind)
_NO_PARTS = (None, None, None)
_encode = msgspec.json.Encoder().encode
_decode_extras = msgspec.json.Decoder(Extras).decode


class PreparedLink:
    """A link with its values worked out. That is slow, so it is done before the transaction."""

    __slots__ = ("link", "text", "values")

    def __init__(self, database: Database, link: LinkRecord) -> None:
        self.link = link
        self.values = _link_values(link)
        self.text = database.dialect.search.text_of(link)


def insert_links(database: Database, links: Sequence[tuple[int, PreparedLink]]) -> None:
    """Insert each link under the id that comes with it. Its codes are left to the caller."""
    dialect = database.dialect
    dialect.insert_rows("links", _WRITTEN, [(id_, *one.values) for id_, one in links])
    tags = [(tag_key(tag), id_, one.link.public) for id_, one in links for tag in one.link.tags]
    dialect.insert_rows("link_tags", ("tag_key", "link_id", "public"), tags)
    dialect.search.add([(id_, one.text) for id_, one in links])


def delete_link(database: Database, link: LinkRecord) -> bool:
    """Delete a link's rows, but not its codes. False if it has changed since it was read."""
    sql = "DELETE FROM links WHERE id = ? AND version = ? RETURNING 1"
    if not database.execute(sql, (link.id, link.version)):
        return False
    database.dialect.search.remove(link.id)
    sql = "DELETE FROM link_tags WHERE tag_key = ? AND link_id = ?"
    database.execute_many(sql, [(tag_key(tag), link.id) for tag in link.tags])
    return True


def select_links(database: Database, clause: str, *parameters: object) -> list[LinkRecord]:
    """Read the links that a query finds. `clause` is all that follows `FROM links l`."""
    rows = database.read(f"SELECT {LINK} FROM links l {clause}", parameters)
    return [to_link(row) for row in rows]


def _link_values(link: LinkRecord) -> Row:
    """The columns after the id."""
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
        link.listed_from,
        link.listed_until,
        link.collect_at,
        link.collect_traits,
    )


def to_link(row: Row) -> LinkRecord:
    # fmt: off
    (id_, version, owner, code, kind, url, created_at, expires_at, title,
     tags, public, reuse_key, origin_key, path_key, query_key, extras) = row
    # fmt: on
    split = None
    if origin_key is not None:
        keys = (origin_key, path_key) if query_key is None else (origin_key, path_key, query_key)
        split = UrlParts(keys, url)
    return LinkRecord(
        id_,
        version,
        owner,
        code,
        _KINDS[kind],
        "" if split else url,
        created_at,
        expires_at,
        title,
        tuple(tags.split("\n")) if tags else (),
        bool(public),
        reuse_key,
        split,
        NO_EXTRAS if extras is None else _decode_extras(extras),
    )


def to_tombstone(row: Row) -> Tombstone:
    link_id, owner, code, kind, ended_at, expired, free_at = row
    return Tombstone(link_id, owner, code, _KINDS[kind], ended_at, bool(expired), free_at)


def to_link_or_tombstone(row: Row) -> LinkOrTombstone:
    """`row` has the columns of LINK and then those of TOMBSTONE."""
    link = row[:_WIDTH]
    return to_link(link) if any(link) else to_tombstone(row[_WIDTH:])
