"""What an API key may do."""

import enum
from collections.abc import Collection, Iterable

from msgspec.structs import replace

from linklet.base.errors import Forbidden, InvalidInput, quoted
from linklet.models.account import Actor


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
