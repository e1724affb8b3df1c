import pytest

from linklet.accounts import registration
from linklet.accounts.hashing import Hasher
from linklet.accounts.views import NewInvitation
from linklet.base.errors import Conflict, Forbidden, InvalidInput, NotFound, TooManyRequests
from linklet.base.times import DAY
from tests.store.threads import at_once
from tests.support.cast import ADMIN, OUTSIDER, PASSWORD

pytestmark = pytest.mark.usefixtures("quick_hashes")


@pytest.fixture
def app(open_app):
    return open_app(registration="invite")


def invite(app, actor=ADMIN):
    return app.registration.invite(actor, NewInvitation(note="for Ana"))


def register(app, invitation="", name="ana", password=PASSWORD, client="a"):
    return app.registration.register(name, password, invitation, client)


def test_registration_is_closed_by_default_even_with_an_invitation(app, open_app):
    closed = open_app()
    for invitation in "", invite(app).token:
        with pytest.raises(Forbidden, match="closed"):
            register(closed, invitation)
    with pytest.raises(Conflict, match="closed"):
        invite(closed)


def test_anyone_becomes_a_member_of_an_open_site_within_the_limit(open_app):
    app = open_app(registration="open", rate_limits="registrations=2/1h")
    account = register(app)
    assert not account.admin
    assert app.passwords.authenticate("ana", PASSWORD, "a") == account
    with pytest.raises(Conflict, match="taken"):
        register(app, name="Ana")
    with pytest.raises(TooManyRequests):
        register(app, name="bo")
    assert register(app, name="bo", client="b")


def test_an_invitation_makes_one_account_even_in_parallel(app):
    token = invite(app).token

    def attempt(n):
        try:
            return register(app, token, f"user{n}")
        except Forbidden:
            return None

    assert len(list(filter(None, at_once(6, attempt)))) == 1
    assert len(app.administration.page(ADMIN).items) == 2
    assert app.registration.invitations(ADMIN) == []


def test_a_refused_name_or_password_leaves_the_invitation(app, monkeypatch):
    token, real_hash = invite(app).token, Hasher.hash

    def hash_while_the_name_goes(self, password):
        app.users.add("raced")
        return real_hash(self, password)

    with monkeypatch.context() as patch:
        patch.setattr(Hasher, "hash", hash_while_the_name_goes)
        for fields in {"name": "a b"}, {"name": "Admin"}, {"password": "x"}, {"name": "raced"}:
            with pytest.raises((InvalidInput, Conflict)):
                register(app, token, **fields)
    assert register(app, token)


def test_an_invitation_ends_with_time_revocation_or_its_maker_s_role(app, clock):
    expired = invite(app)
    clock.now += 7 * DAY
    revoked, orphaned = invite(app), invite(app, app.users.add("bo", admin=True))
    app.registration.revoke(ADMIN, revoked.id)
    app.administration.edit(ADMIN, "bo", "member")
    key = app.authenticator.create_key(ADMIN, "ci")
    for token in "", "made-up", key, expired.token, revoked.token, orphaned.token:
        with pytest.raises(Forbidden, match="invitation"):
            register(app, token)
    with pytest.raises(NotFound):
        app.registration.revoke(ADMIN, revoked.id)


def test_only_an_admin_sees_makes_or_revokes_invitations(app):
    link = invite(app)
    for attempt in (
        lambda: invite(app, OUTSIDER),
        lambda: app.registration.invitations(OUTSIDER),
        lambda: app.registration.revoke(OUTSIDER, link.id),
    ):
        with pytest.raises(Forbidden):
            attempt()
    assert [one.note for one in app.registration.invitations(ADMIN)] == ["for Ana"]


def test_a_site_holds_only_so_many_unused_invitations(app, monkeypatch):
    monkeypatch.setattr(registration, "MAX_INVITATIONS", 1)
    link = invite(app)
    with pytest.raises(Conflict, match="at most 1"):
        invite(app)
    register(app, link.token)
    assert invite(app)
