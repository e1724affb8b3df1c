"""What a handler can ask about its request: the services, and who is calling."""

import hashlib
import hmac

from fastapi import Request

from linklet.app import App
from linklet.core.account import User
from linklet.core.errors import Forbidden, Unauthorized

SESSION_COOKIE = "linklet_session"


def app_of(request: Request) -> App:
    app: App = request.app.state.app
    return app


def session_user(request: Request) -> User | None:
    session = request.cookies.get(SESSION_COOKIE)
    return app_of(request).accounts.session_holder(session) if session else None


def signed_in_user(request: Request) -> User:
    if user := session_user(request):
        return user
    raise Unauthorized("You are not signed in. `linklet login` prints a sign-in link.")


def csrf_token(request: Request) -> str:
    """Derived from the session's secret, which another site can neither read nor guess."""
    session = request.cookies.get(SESSION_COOKIE, "")
    return hmac.new(session.encode(), b"csrf", hashlib.sha256).hexdigest()


def form_user(request: Request, csrf: str) -> User:
    """The signed-in user, if the form that was posted came from one of this site's pages."""
    user = signed_in_user(request)
    if not hmac.compare_digest(csrf.encode(errors="replace"), csrf_token(request).encode()):
        raise Forbidden("The form is out of date, or came from another site. Reload and try again.")
    return user


def api_user(request: Request) -> User | None:
    """The holder of the API key. A browser that is signed in may read without one."""
    scheme, _, key = request.headers.get("authorization", "").partition(" ")
    if scheme.lower() == "bearer":
        return app_of(request).accounts.key_holder(key.strip())
    return session_user(request) if request.method == "GET" else None
