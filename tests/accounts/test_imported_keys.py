import hashlib

import pytest

from linklet.accounts.policy import Scope
from linklet.base.errors import Conflict, Forbidden, InvalidInput, TooManyRequests, Unauthorized
from tests.support.cast import ADMIN, OWNER, with_members

YOURLS = "1002a612b4"
SHLINK = "8f1c2b9e-4d7a-4c3e-9b1f-6a5d0e7c2f41"


def test_an_adopted_token_is_a_key_that_cannot_manage_accounts(open_app):
    app, other = with_members(open_app()), open_app()
    for user, token in ((ADMIN, YOURLS), (OWNER, SHLINK)):
        key = app.authenticator.adopt_key(user, "old", f"\ufeff{token}\r\n")
        assert other.authenticator.user_of_key(token, Scope.WRITE) == user
        with pytest.raises(Forbidden):
            other.authenticator.user_of_key(token, Scope.ACCOUNT)
        with pytest.raises(Conflict, match=key.id):
            app.authenticator.adopt_key(ADMIN, "again", token)
        assert token not in repr(app.authenticator.api_keys())
        app.authenticator.revoke_key(key.id, owner=None)
        with pytest.raises(Unauthorized):
            other.authenticator.user_of_key(token)


def test_a_short_token_has_no_fast_hash_and_may_be_adopted_again_once_expired(app, clock):
    key = app.authenticator.adopt_key(ADMIN, "old", YOURLS, ["read"], clock() + 5)
    assert not hashlib.sha256(YOURLS.encode()).hexdigest().startswith(key.id)
    clock.now += 5
    assert app.authenticator.adopt_key(ADMIN, "old", YOURLS).expires_at is None


def test_a_bad_token_is_refused_and_not_quoted(app):
    for token in (
        "",
        "123456789",
        "x" * 257,
        "two words here",
        "first-line\nsecond",
        "sécretsécret",
    ):
        with pytest.raises(InvalidInput, match=r"^A token (has 10 to 256|is one word)"):
            app.authenticator.adopt_key(ADMIN, "old", token)
    with pytest.raises(InvalidInput, match="cannot have the scope account"):
        app.authenticator.adopt_key(ADMIN, "old", YOURLS, ["account"])
    assert app.authenticator.api_keys() == []


def test_a_guesser_is_stopped_even_on_a_right_guess_and_nobody_else_is(open_app, clock):
    accounts = open_app(rate_limits=["short_keys=2/1m"]).authenticator
    for token in (YOURLS, SHLINK):
        accounts.adopt_key(ADMIN, "old", token)
    for _ in range(3):
        assert accounts.user_of_key(YOURLS, client="guesser") == ADMIN
    for guess in ("0000000000", "0000000001"):
        with pytest.raises(Unauthorized):
            accounts.user_of_key(guess, client="guesser")
    with pytest.raises(TooManyRequests, match="wrong API keys"):
        accounts.user_of_key(YOURLS, client="guesser")
    assert accounts.user_of_key(SHLINK, client="guesser") == ADMIN
    assert accounts.user_of_key(YOURLS, client="another") == ADMIN
    clock.now += 30
    assert accounts.user_of_key(YOURLS, client="guesser") == ADMIN


@pytest.mark.parametrize("store_address", ["sqlite"])
def test_a_short_key_works_in_a_copy_of_the_site(open_app, tmp_path):
    app, target = open_app(), f"sqlite:{tmp_path}/copy.db"
    app.authenticator.adopt_key(ADMIN, "old", YOURLS)
    app.copier.copy_to(target)
    assert open_app(store=target).authenticator.user_of_key(YOURLS) == ADMIN
