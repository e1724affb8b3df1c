"""Who may do what. Services call this module, and never compare roles or owners themselves.

An admin may edit and delete everything, and a member what they own. A guest may only delete what
their browser posted. An API key may do less than its user: see `acting_user`. `guest_policy` has
the settings for guests.
"""

import enum
from collections.abc import Collection, Iterable

from msgspec.structs import replace

from linklet.base.errors import Forbidden, InvalidInput, Unauthorized, quoted
from linklet.models.account import ANONYMOUS_ID, FIRST_ADMIN_ID, Actor, Guest, guest_browser
from linklet.models.link import LinkRecord
from linklet.models.posts import CommentRecord
from linklet.models.trash import COLLECTOR, TrashRecord


def may_administer(actor: Actor) -> bool:
    """Whether the actor manages the site: its users, bans, webhooks and site-wide analytics."""
    return actor.admin


def require_admin(actor: Actor) -> None:
    if not may_administer(actor):
        raise Forbidden("Only an admin may do this.")


def require_account(actor: Actor, message: str) -> None:
    if isinstance(actor, Guest):
        raise Unauthorized(message)


def protect_first_admin(user_id: int, done: str) -> None:
    """Refuse an action on the first admin. `done` names it in the error, as in "disabled"."""
    if user_id == FIRST_ADMIN_ID:
        raise Forbidden(f"The first admin cannot be {done}, so that the site always has an admin.")


def may_manage(actor: Actor, owner: int) -> bool:
    """Whether the actor may read and edit a link, list or bulk job of the user with this id."""
    return actor.admin or (actor.id == owner and not isinstance(actor, Guest))


def visible_owner(actor: Actor) -> int | None:
    """The user whose links and analytics the actor's lists show. None is every user."""
    return None if actor.admin else actor.id


def is_poster(actor: Actor, link: LinkRecord) -> bool:
    """Whether the actor made the link. A guest is known by their browser's cookie."""
    return _is_author(actor, link.owner, link.extras.browser)


def may_see_hidden(actor: Actor, link: LinkRecord) -> bool:
    """Whether the actor may see a link's details, and every destination, even if it is unlisted."""
    return actor.admin or is_poster(actor, link)


def may_delete_link(actor: Actor, link: LinkRecord) -> bool:
    """Whether the actor may delete a link. Its poster may not once others have joined it."""
    return actor.admin or (is_poster(actor, link) and not link.extras.is_joined)


def require_deletable(actor: Actor, link: LinkRecord) -> None:
    if not may_delete_link(actor, link):
        raise Forbidden("Others have shared or discussed this link, so only an admin can end it.")


def require_shared_edit(actor: Actor, old: LinkRecord, new: LinkRecord) -> None:
    """Refuse an edit that would take a shared link (see `links.sharing`) from its other users."""
    # A fallback is a destination too, as soon as the link ends.
    before, after = (
        (link.url, link.restrictions.fallback_url, link.extras.redirect_options)
        for link in (old, new)
    )
    if before != after and not actor.admin:
        raise Forbidden("Everyone shares this link, so only an admin can change its destination.")
    is_restricted = (new.expires_at, new.restrictions) != (old.expires_at, old.restrictions)
    if is_restricted or not new.public or not set(old.codes) <= set(new.codes):
        require_deletable(actor, old)


def may_fill_list(actor: Actor, owner: int) -> bool:
    """Whether the actor may publish a list, or add to it. Both can reveal its owner's unlisted
    links, or speak in the owner's name, so even an admin may not do so for someone else."""
    return actor.id == owner


def may_restore(actor: Actor, deleted: TrashRecord) -> bool:
    """Whether the actor may restore their link. Only admins undo an admin's deletion."""
    return actor.admin or deleted.deleted_by in (COLLECTOR, actor.id)


def may_delete_comment(actor: Actor, link_owner: int, comment: CommentRecord) -> bool:
    return may_manage(actor, link_owner) or _is_author(actor, comment.author, comment.browser)


def _is_author(actor: Actor, author: int, browser: str) -> bool:
    if author == ANONYMOUS_ID:
        return browser != "" and browser == guest_browser(actor)
    return actor.id == author


class Scope(enum.StrEnum):
    READ = "read"
    WRITE = "write"
    ADMIN = "admin"
    # This scope includes all others, since whoever manages an account can create any key.
    ACCOUNT = "account"


USUAL_SCOPES = (Scope.READ, Scope.WRITE)


def scopes_of(user: Actor) -> tuple[Scope, ...]:
    """The scopes that this user can give to a key."""
    return tuple(scope for scope in Scope if user.admin or scope is not Scope.ADMIN)


def parse_scopes(names: Iterable[str], holder: Actor) -> tuple[Scope, ...]:
    asked = set(names)
    if unknown := asked.difference(Scope):
        message = f"{quoted(min(unknown))} is not one of the scopes {', '.join(Scope)}."
        raise InvalidInput(message, "scopes")
    if Scope.ADMIN in asked and not holder.admin:
        raise Forbidden("Only an admin's key can have the scope admin.")
    if Scope.ACCOUNT in asked:
        return scopes_of(holder)
    if asked.isdisjoint(USUAL_SCOPES):
        raise InvalidInput("A key needs one of the scopes read, write and account.", "scopes")
    return tuple(scope for scope in Scope if scope in asked)


def acting_user(holder: Actor, scopes: Collection[str], needed: Scope | None) -> Actor:
    """The actor for a request with an API key. Without the `admin` scope an admin acts as a member,
    so that services need not check scopes."""
    if needed and needed not in scopes:
        raise Forbidden(f"This needs a key with the scope {needed}.")
    return holder if Scope.ADMIN in scopes else replace(holder, admin=False)
