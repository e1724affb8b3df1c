"""Overwrite a link with an imported row. Fields that the row has no value for are kept."""

from collections.abc import Collection

from linklet.links.field_table import LINK_FIELDS, stored_values, with_values
from linklet.models.link import LinkRecord

_OVERWRITTEN = frozenset({*LINK_FIELDS, "created_at", "imported_visits", "password_hash"})


def overwritten(link: LinkRecord, draft: LinkRecord, given: Collection[str]) -> LinkRecord:
    """The link with the draft's URL, and the draft's values for the fields in `given`."""
    values = stored_values(draft, ["url", *_OVERWRITTEN.intersection(given)])
    if "max_visits" in values:
        # An old file must not give a one-time link a second visit.
        values["used"] = max(link.restrictions.used, draft.restrictions.used)
    if "protected" in given and link.restrictions.password_hash is None:
        values["disabled"] = True
    return with_values(link, values)
