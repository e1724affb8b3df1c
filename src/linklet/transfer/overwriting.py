"""What an imported row changes of a link that it overwrites: only what the row has a value for."""

from collections.abc import Collection
from typing import Any

from msgspec.structs import replace

from linklet.links.restrictions import with_restrictions
from linklet.models.link import LinkRecord
from linklet.models.redirect_options import NO_OPTIONS, OPTION_FIELDS

_OWN_FIELDS = ("title", "tags", "created_at", "expires_at", "public")
_RESTRICTION_FIELDS = (
    "starts_at",
    "max_visits",
    "confirm",
    "disabled",
    "fallback_url",
    "password_hash",
)


def overwritten(link: LinkRecord, draft: LinkRecord, given: Collection[str]) -> LinkRecord:
    """The link with the draft's URL, and its other fields that are named in `given`."""

    def taken(source: object, names: Collection[str]) -> dict[str, Any]:
        return {name: getattr(source, name) for name in names if name in given}

    redirect_options = replace(
        link.extras.redirect_options or NO_OPTIONS,
        **taken(draft.extras.redirect_options or NO_OPTIONS, OPTION_FIELDS),
    )
    extras = replace(
        link.extras,
        redirect_options=None if redirect_options == NO_OPTIONS else redirect_options,
        **taken(draft.extras, ("mode", "imported_visits")),
    )
    restrictions = taken(draft.restrictions, _RESTRICTION_FIELDS)
    if "max_visits" in restrictions:
        # An old file must not give a one-time link a second visit.
        restrictions["used"] = max(link.restrictions.used, draft.restrictions.used)
    if "protected" in given and link.restrictions.password_hash is None:
        restrictions["disabled"] = True
    new = replace(link, url=draft.url, extras=extras, **taken(draft, _OWN_FIELDS))
    return with_restrictions(new, restrictions)
