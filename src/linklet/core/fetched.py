"""What a fetch of its destination leaves on a link, and what an edit takes away again."""

from msgspec.structs import replace

from linklet.core.checks import with_flag
from linklet.core.link import LinkRecord


def with_fetched(link: LinkRecord, title: str | None, can_be_framed: bool) -> LinkRecord:
    link = replace(link, extras=replace(link.extras, can_be_framed=can_be_framed))
    if link.title or not title:
        return link
    return replace(link, title=title, extras=replace(link.extras, title_is_fetched=True))


def without_outdated(old: LinkRecord, new: LinkRecord, *, title_is_given: bool) -> LinkRecord:
    """The edit `new`, without what was fetched from a destination that it no longer has."""
    if set(new.landings()) != set(old.landings()):
        new = with_flag(new, None)
    if new.url != old.url:
        title = None if old.extras.title_is_fetched and not title_is_given else new.title
        extras = replace(new.extras, can_be_framed=None, title_is_fetched=False)
        return replace(new, title=title, extras=extras)
    if new.title != old.title:
        return replace(new, extras=replace(new.extras, title_is_fetched=False))
    return new
