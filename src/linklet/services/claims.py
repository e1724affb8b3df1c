"""Who may have a custom code, for a new link or as an alias."""

from linklet.core.account import User
from linklet.core.codes import fold
from linklet.core.errors import Conflict, quoted
from linklet.core.link import Holder, LinkRecord
from linklet.services.lookup import Lookup
from linklet.store.protocols import LinkStore


def last_holder(
    links: LinkStore, lookup: Lookup, user: User, code: str, now: float
) -> Holder | None:
    """What must make way for `user` to have the code. Raises Conflict if that will not.

    A code that has ended may be claimed again by its last owner or an admin.
    """
    exact = links.find(code)
    holders = {holder for holder in (exact, *links.find_folded(fold(code))) if holder}
    if not holders:
        return None
    holder = exact or min(holders, key=lambda holder: holder.code)
    held, is_taken = holder.code, len(holders) > 1
    if isinstance(holder, LinkRecord):
        held = holder.spelling_of(code) or code
        # An expired link and its figures make way only for a claim of its own code.
        is_taken = is_taken or held != holder.code or not holder.has_lapsed(now)
    if is_taken:
        twin = "" if held == code else f" by {quoted(held)}"
        raise Conflict(f"The code {quoted(code)} is taken{twin}.")
    if not (user.manages(holder.owner) or lookup.is_free(holder, now)):
        raise Conflict(f"The code {quoted(code)} was used by someone else's link.")
    return holder
