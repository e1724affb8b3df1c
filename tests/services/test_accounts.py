import hashlib

import pytest

from linklet.core.account import TokenKind
from linklet.core.errors import Conflict, InvalidInput, NotFound, Unauthorized
from linklet.core.times import DAY, HOUR
from tests.services.cast import ADMIN, SITE
from tests.store.threads import at_once


@pytest.fixture
def accounts(app):
    return app.accounts


def sign_in_secret(accounts):
    start, _, secret = accounts.sign_in_link(ADMIN).rpartition("/")
    assert start == f"{SITE}/-/login"
    return secret


def test_a_key_names_its_holder_in_any_process_for_good(accounts, open_app, clock):
    key = accounts.create_key(ADMIN, "ci")
    clock.now += 10_000 * DAY
    assert open_app().accounts.key_holder(key) == ADMIN


def test_only_the_hash_of_a_secret_is_stored(app, accounts):
    secrets = {
        TokenKind.KEY: accounts.create_key(ADMIN, "ci"),
        TokenKind.SESSION: accounts.sign_in(sign_in_secret(accounts)),
        TokenKind.SIGN_IN: sign_in_secret(accounts),
    }
    for kind, secret in secrets.items():
        [stored] = app.store.accounts.tokens(kind)
        assert stored.digest == hashlib.sha256(secret.encode()).hexdigest()
        assert secret[-16:] not in repr(stored)


def test_neither_a_near_miss_nor_the_stored_hash_is_a_key(accounts):
    key = accounts.create_key(ADMIN, "ci")
    for wrong in ("", key[:-1], key.upper(), accounts.api_keys()[0].digest, "\ud800"):
        with pytest.raises(Unauthorized, match="not valid"):
            accounts.key_holder(wrong)


@pytest.mark.parametrize("name", [" ", "x" * 65, "a\0"])
def test_a_key_needs_a_short_printable_name(accounts, name):
    with pytest.raises(InvalidInput, match="name"):
        accounts.create_key(ADMIN, name)
    assert accounts.api_keys() == []


def test_a_revoked_key_stops_working_and_others_go_on(accounts):
    revoked, kept = accounts.create_key(ADMIN, "old"), accounts.create_key(ADMIN, "new")
    accounts.revoke_key("old")
    assert accounts.key_holder(kept) == ADMIN
    with pytest.raises(Unauthorized):
        accounts.key_holder(revoked)
    with pytest.raises(NotFound, match="no key 'old'"):
        accounts.revoke_key("old")


def test_keys_with_one_name_are_revoked_by_id(accounts):
    for _ in range(2):
        accounts.create_key(ADMIN, "ci")
    first, second = accounts.api_keys()
    with pytest.raises(Conflict, match=first.id):
        accounts.revoke_key("ci")
    accounts.revoke_key(first.id)
    assert accounts.api_keys() == [second]


def test_a_sign_in_link_works_once_even_in_parallel(accounts):
    secret = sign_in_secret(accounts)
    results = at_once(10, lambda n: accounts.sign_in(secret))
    [session] = [result for result in results if not isinstance(result, Unauthorized)]
    assert accounts.session_holder(session) == ADMIN


def test_a_sign_in_link_lasts_an_hour_and_is_then_swept(app, accounts, clock):
    in_time, late = sign_in_secret(accounts), sign_in_secret(accounts)
    clock.now += HOUR - 1
    assert accounts.sign_in(in_time)
    clock.now += 1
    with pytest.raises(Unauthorized, match="linklet login"):
        accounts.sign_in(late)
    sign_in_secret(accounts)
    assert len(app.store.accounts.tokens(TokenKind.SIGN_IN)) == 1


def test_a_session_lasts_30_days_or_until_signing_out(accounts, clock):
    kept, ended = (accounts.sign_in(sign_in_secret(accounts)) for _ in range(2))
    accounts.sign_out(ended)
    clock.now += 30 * DAY - 1
    assert (accounts.session_holder(kept), accounts.session_holder(ended)) == (ADMIN, None)
    clock.now += 1
    assert accounts.session_holder(kept) is None


def test_a_secret_works_only_as_its_own_kind(accounts):
    key, secret = accounts.create_key(ADMIN, "ci"), sign_in_secret(accounts)
    session = accounts.sign_in(sign_in_secret(accounts))
    assert accounts.session_holder(key) is accounts.session_holder(secret) is None
    for use, wrong in [
        (accounts.key_holder, secret),
        (accounts.key_holder, session),
        (accounts.sign_in, key),
        (accounts.sign_in, session),
    ]:
        with pytest.raises(Unauthorized):
            use(wrong)
