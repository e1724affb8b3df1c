from linklet.models.account import FIRST_ACCOUNT, TokenKind
from tests.store.records import token
from tests.store.threads import at_once
from tests.support.waiting import NOON


def test_a_token_is_found_with_its_user(store, other_store):
    session = token("a", TokenKind.SESSION, name="지도", expires_at=NOON + 0.125)
    store.accounts.add_token(session)
    assert other_store.accounts.find_token("a") == (session, FIRST_ACCOUNT)
    assert other_store.accounts.find_token("a")[0].kind is TokenKind.SESSION
    assert other_store.accounts.find_token("b") is None


def test_tokens_are_listed_by_kind_oldest_first(store):
    newer, older = token("a", created_at=NOON + 1), token("b")
    for each in (newer, older, token("c", TokenKind.SESSION)):
        store.accounts.add_token(each)
    assert store.accounts.tokens(TokenKind.KEY) == [older, newer]


def test_exactly_one_caller_removes_a_token(store, other_store):
    store.accounts.add_token(token("a"))
    results = at_once(10, lambda n: (store, other_store)[n % 2].accounts.remove_token("a"))
    assert sorted(results) == [False] * 9 + [True]
    assert store.accounts.find_token("a") is None


def test_only_ended_tokens_are_swept(store):
    for digest, end in {"past": NOON - 1, "now": NOON, "later": NOON + 1, "never": None}.items():
        store.accounts.add_token(token(digest, expires_at=end))
    store.accounts.remove_ended_tokens(NOON)
    assert {each.digest for each in store.accounts.tokens(TokenKind.KEY)} == {"later", "never"}
