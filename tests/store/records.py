"""The one place where tests build stored values."""

from msgspec.structs import replace

from linklet.base.codes import CodeKind
from linklet.links.codes.aliases import renamed, with_alias, without_alias
from linklet.models.account import FIRST_ADMIN, Token, TokenKind
from linklet.models.link import LinkRecord, Tombstone
from linklet.models.visit_totals import VisitTotals
from linklet.store.protocols import Claim
from tests.support.waiting import NOON


def draft(code="menu", **fields):
    defaults = {
        "id": 0,
        "version": 0,
        "owner": FIRST_ADMIN.id,
        "kind": CodeKind.CUSTOM,
        "url": "https://example.com/",
        "created_at": NOON,
    }
    return LinkRecord(code=code, **(defaults | fields))


def tombstone(link, *, expired=False):
    return Tombstone(
        link_id=link.id,
        owner=link.owner,
        code=link.code,
        kind=link.kind,
        ended_at=NOON + 1.5,
        expired=expired,
    )


def totals(link, **figures):
    return VisitTotals(stats_key=link.id, **figures)


def token(digest, kind=TokenKind.KEY, **fields):
    defaults = {"user_id": FIRST_ADMIN.id, "name": "ci", "created_at": NOON, "expires_at": None}
    return Token(digest=digest, kind=kind, **(defaults | fields))


def add(store, code="menu", *, replaces=None, **fields):
    """The stored link, or None if its claim lost."""
    [link] = store.links.add([Claim(draft(code, **fields), replaces)])
    return link


def add_many(store, count):
    return store.links.add([Claim(draft(f"link{n}")) for n in range(count)])


def edit(store, link, **fields):
    return store.links.update(link, replace(link, **fields))


def remove(store, link, **fields):
    """The tombstone that is left."""
    left = tombstone(link, **fields)
    assert store.links.remove([(link, left)]) == [True]
    return left


def add_alias(store, link, code, *, replaces=None):
    """The stored link, or None if its claim lost."""
    return store.links.recode(link, with_alias(link, code), replaces=replaces)


def rename(store, link, code):
    return store.links.recode(link, renamed(link, code))


def remove_alias(store, link, code):
    """The stored link, and the tombstone that is left."""
    left = link.tombstone(NOON + 1.5, expired=False, of=link.names[link.codes.index(code)])
    return store.links.recode(link, without_alias(link, code), leaves=left), left


def one_more_visit(figures):
    figures.visits += 1
