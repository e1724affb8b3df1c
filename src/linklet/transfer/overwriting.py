"""What an imported row changes of a link that it overwrites: only what the row has a value for."""

from collections.abc import Collection
from typing import Any

from msgspec.structs import replace

from linklet.links.restrictions import with_gate
from linklet.models.link import LinkRecord
from linklet.models.redirect_options import AIM_FIELDS, NO_AIM

_OWN_FIELDS = ("title", "tags", "created_at", "expires_at", "public")
_GATE_FIELDS = ("starts_at", "max_visits", "confirm", "disabled", "fallback_url", "password_hash")


def overwritten(link: LinkRecord, draft: LinkRecord, given: Collection[str]) -> LinkRecord:
    """The link with the draft's URL, and its other fields that are named in `given`."""

    def taken(source: object, names: Collection[str]) -> dict[str, Any]:
        return {name: getattr(source, name) for name in names if name in given}

    aim = replace(link.extras.aim or NO_AIM, **taken(draft.extras.aim or NO_AIM, AIM_FIELDS))
    extras = replace(
        link.extras,
        aim=None if aim == NO_AIM else aim,
        **taken(draft.extras, ("mode", "imported_visits")),
    )
    gate = taken(draft.gate, _GATE_FIELDS)
    if "max_visits" in gate:
        # An old file must not give a one-time link a second visit.
        gate["used"] = max(link.gate.used, draft.gate.used)
    if "protected" in given and link.gate.password_hash is None:
        gate["disabled"] = True
    new = replace(link, url=draft.url, extras=extras, **taken(draft, _OWN_FIELDS))
    return with_gate(new, gate)
