"""Someone who is not signed in."""

from linklet.core.account import ANONYMOUS_ID, User


class Guest(User, frozen=True, kw_only=True):
    # A hash of the cookie that a guest gets with their first post. Empty before that.
    browser: str = ""
    # A keyed hash of their address, for rate limits and bans.
    client: str = ""

    def manages(self, owner: int) -> bool:
        return False


def guest(browser: str = "", client: str = "") -> Guest:
    return Guest(ANONYMOUS_ID, "", admin=False, browser=browser, client=client)


def guest_browser(user: User) -> str:
    return user.browser if isinstance(user, Guest) else ""


def guest_client(user: User) -> str:
    return user.client if isinstance(user, Guest) else ""


def is_author(user: User, author: int, browser: str) -> bool:
    """Whether `user` wrote what was stored with this user id and, for a guest, this browser."""
    if author == ANONYMOUS_ID:
        return browser != "" and browser == guest_browser(user)
    return user.id == author


def identity(user: User) -> str:
    """Who scores once a day. A guest is their address, since a cookie is easily dropped."""
    return guest_client(user) or str(user.id)
