"""Give a link further codes, rename it, and take codes away."""

from collections.abc import Iterable

from msgspec.structs import replace

from linklet.core.codes import CodeKind, fold
from linklet.core.errors import Conflict, InvalidInput, NotFound, quoted
from linklet.core.link import LinkRecord, Name

MAX_ALIASES = 20


def with_alias(link: LinkRecord, code: str, kind: CodeKind = CodeKind.CUSTOM) -> LinkRecord:
    if code in link.codes:
        return link
    if kind.ignores_case and (twin := link.spelling_of(code)):
        raise Conflict(f"The link has {quoted(twin)} already, which {quoted(code)} finds too.")
    if len(link.codes) > MAX_ALIASES:
        raise Conflict(f"The limit is {MAX_ALIASES} aliases for a link. Remove one first.")
    return _named(link, [*link.names, Name(code, kind)])


def renamed(link: LinkRecord, code: str) -> LinkRecord:
    """Its old code becomes its first alias."""
    if code == link.code:
        return link
    # Only one spelling can hold a code's folded form, so a new spelling is its twin.
    kind = CodeKind.TWIN if link.spelling_of(code) else CodeKind.CUSTOM
    names = with_alias(link, code, kind).names
    return _named(link, sorted(names, key=lambda name: name.code != code))


def shown_aliases(link: LinkRecord) -> list[str]:
    """The spelling that a link had before it was respelt is the same code, and no alias."""
    is_respelt = link.kind is CodeKind.TWIN
    return [
        name.code
        for name in link.names[1:]
        if not (is_respelt and name.kind.ignores_case and fold(name.code) == fold(link.code))
    ]


def without_alias(link: LinkRecord, code: str) -> LinkRecord:
    if code == link.code:
        raise InvalidInput(f"{quoted(code)} is the link's own code. Rename it first.", "code")
    if code not in link.codes:
        raise NotFound(f"The link {quoted(link.code)} has no alias {quoted(code)}.")
    return _named(link, [name for name in link.names if name.code != code])


def names_beyond(link: LinkRecord, other: LinkRecord) -> list[Name]:
    return [name for name in link.names if name.code not in other.codes]


def _named(link: LinkRecord, names: Iterable[Name]) -> LinkRecord:
    first, *aliases = names
    extras = replace(link.extras, aliases=tuple(aliases))
    return replace(link, code=first.code, kind=first.kind, reuse_key=None, extras=extras)
