"""The people in these tests, and what they do most."""

from linklet.community.box_syntax import parse_remark
from linklet.links.fields import LinkEdit
from linklet.models.account import FIRST_ADMIN, Actor, guest

ADMIN = FIRST_ADMIN
OWNER = Actor(id=2, name="owner", admin=False)
OUTSIDER = Actor(id=3, name="outsider", admin=False)
GUEST = guest("browser", "client")
OTHER_GUEST = guest("other browser", "other client")

SITE = "http://localhost:8000"
URL = "https://example.com/page"
OTHER_URL = "https://example.org/other"


def shorten(app, url=URL, user=OWNER, **fields):
    return app.shortener.shorten(user, {"url": url, **fields}).link


def update(app, code, /, user=OWNER, **fields):
    return app.editor.update(user, code, LinkEdit.parse(fields))


def listed(app, user=ADMIN, **where):
    return [link.code for link in app.links.every(user, **where)]


PASSWORD = "correct horse"


def member(app, name="ana", password=PASSWORD):
    app.administration.add(ADMIN, name, "member", password)
    return app.users.named(name)


def say(app, text, code="menu", user=OWNER):
    return app.comments.post(user, code, parse_remark(text))


def with_members(app):
    """Gives OWNER and OUTSIDER their accounts."""
    assert [app.users.add(user.name) for user in (OWNER, OUTSIDER)] == [OWNER, OUTSIDER]
    return app


def use_visits(app, code, count, link_id=None):
    """How many of these visitors a limited link lets in."""
    link_id = link_id or app.links.record(ADMIN, code).id
    results, _ = app.restriction_checker.use_visits(code, link_id, [""] * count, app.clock())
    return results.count("admitted")
