"""The generic `Records`, and the values that the stores keep for a link's rules."""

from itertools import product

import pytest
from msgspec.structs import replace

from linklet.links.restrictions import state
from linklet.models.link import Extras, Restrictions
from linklet.models.lists import ItemRecord
from linklet.models.webhooks import WebhookRecord
from linklet.store.protocols import Claim, LinkFilter
from linklet.store.record_types import LIST_ITEMS, TOKENS, WEBHOOKS
from linklet.store.records import Is
from tests.store.records import draft, token
from tests.store.threads import at_once
from tests.support.waiting import NOON


@pytest.fixture
def tokens(store):
    tokens = store.bulk.table(TOKENS)
    assert tokens.insert(*(token(f"t{n}", epoch=n, scopes=("a", f"s{n}")) for n in range(4))) == 4
    return tokens


@pytest.mark.parametrize(
    ("epoch", "expected"),
    [
        (2, [2]),
        (Is("<", 2), [1, 0]),
        (Is("<=", 2), [2, 1, 0]),
        (Is(">", 2), [3]),
        (Is(">=", 2), [3, 2]),
        (Is("!=", 2), [3, 1, 0]),
        (Is("in", {0, 3, 9}), [3, 0]),
        (Is("in", ()), []),
    ],
)
def test_each_condition_selects_the_same_records_in_every_operation(tokens, epoch, expected):
    where = {"epoch": epoch, "expires_at": None}
    assert [one.epoch for one in tokens.page(where, ["name", "-digest"])] == expected
    assert [one.epoch for one in tokens.page(where, ["-epoch"], 1)] == expected[:1]
    assert tokens.distinct("epoch", where) == set(expected)
    assert tokens.count(where) == tokens.update(where, name="x") == len(expected)
    assert tokens.delete(where) == len(expected)
    assert (tokens.get({"name": "x"}), tokens.count()) == (None, 4 - len(expected))


def test_an_insert_keeps_a_record_that_has_the_key_and_a_write_replaces_it(tokens):
    other = token("t1", name="other")
    assert tokens.insert(other, token("new")) == 1
    assert tokens.get({"digest": "t1"}).name == "ci"
    tokens.write([other])
    assert tokens.get({"digest": "t1"}) == other


def test_a_list_field_can_be_set_and_gives_its_items(tokens):
    tokens.update({"digest": "t0"}, scopes=("b",))
    assert tokens.distinct("scopes", {"epoch": Is("<", 2)}) == {"a", "b", "s1"}


def test_of_parallel_updates_from_one_version_one_wins(store):
    items = store.bulk.table(LIST_ITEMS)
    items.insert(item := ItemRecord("list", "menu", 1, "a"))
    where = {"list_id": "list", "code": "menu", "link_id": 1}
    won = at_once(4, lambda n: items.update(where, link_id=10 + n))
    assert sorted(won) == [0, 0, 0, 1]
    assert items.page({}) == [replace(item, link_id=10 + won.index(1))]


def test_parallel_increments_each_get_their_own_sum(store):
    webhooks = store.bulk.table(WEBHOOKS)
    webhooks.insert(WebhookRecord("a", "https://hooks.example/", (), "key", 0))
    assert sorted(at_once(4, lambda n: webhooks.increment({"id": "a"}, "dropped", 2))) == [
        2,
        4,
        6,
        8,
    ]
    assert webhooks.increment({"id": "absent"}, "dropped", 2) is None


def test_the_store_lists_exactly_the_public_links_that_are_live_and_unguarded(store):
    restrictions = [
        None,
        Restrictions(starts_at=NOON),
        Restrictions(disabled=True),
        Restrictions(banned=True),
        Restrictions(max_visits=1),
        Restrictions(password_hash="hash"),
        Restrictions(fallback_url="https://example.org/"),
    ]
    cases = enumerate(product(restrictions, (None, NOON + 1), (False, True)))
    links = store.links.add(
        [
            Claim(draft(f"c{n}", extras=Extras(restrictions=one), expires_at=end, public=public))
            for n, (one, end, public) in cases
        ]
    )
    for now in (NOON - 1, NOON, NOON + 1):
        live = [link for link in links if link.public and state(link, now) == "live"]
        expected = [link for link in live if not link.restrictions.is_guarded]
        assert store.links.page_after(LinkFilter(public_at=now), 0, 100) == expected
