"""The fields that make a key or an invitation: one definition for the API, pages and CLI."""

from pydantic import Field, StrictStr

from linklet.core.fields import Lifetime, expiry
from linklet.core.model import Fields
from linklet.core.scopes import USUAL_SCOPES, Scope
from linklet.core.times import DAY, Moment


class NewKey(Fields):
    name: StrictStr = Field(description="What the key is for.")
    scopes: tuple[Scope, ...] = USUAL_SCOPES
    ttl: Lifetime | None = Field(None, description="Seconds until the key expires.")
    expires_at: Moment | None = None

    def expiry(self, now: float) -> float | None:
        return expiry(self.ttl, self.expires_at, now)


class NewInvitation(Fields):
    note: StrictStr = Field("", description="Whom it is for. Only admins see it.")
    ttl: Lifetime = Field(7 * DAY, description="Seconds until the invitation expires.")
