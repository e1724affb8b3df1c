import pytest
from msgspec.structs import replace

from linklet.base.codes import CodeKind, fold
from linklet.models.link import Extras, reuse_key
from linklet.store.protocols import Claim
from tests.store.records import add, add_many, draft, edit, remove, tombstone
from tests.store.threads import at_once
from tests.support.waiting import NOON

KEY = reuse_key(1, "https://example.com/")
OTHER_KEY = reuse_key(2, "https://example.com/")


def test_every_field_comes_back_in_another_process(store, other_store):
    full = draft(
        "지도🍕.v2",
        owner=7,
        kind=CodeKind.READABLE,
        url="https://example.com/#" + "7" * 8000,
        created_at=NOON + 0.123,
        expires_at=NOON + 60.456,
        title="$Café 'menu'",
        tags=("Zebra", "to read", "$a.b"),
        public=True,
        reuse_key=KEY,
        extras=Extras(can_be_framed=False),
    )
    for link in (full, draft("bare")):
        [stored] = store.links.add([Claim(link)])
        assert stored == replace(link, id=stored.id)
        assert other_store.links.find(link.code) == stored
        assert other_store.links.find(link.code).kind is link.kind


def test_find_is_exact(store):
    add(store, "Menu")
    assert [store.links.find(code) for code in ("menu", "Men", "Menu ", "M.nu")] == [None] * 4


def test_ids_rise_and_are_never_reused(store):
    first = add_many(store, 3)
    remove(store, first[-1])
    ids = [link.id for link in (*first, add(store))]
    assert ids == sorted(set(ids))
    assert ids[0] > 0


def test_a_held_code_is_never_overwritten(store):
    link = add(store)
    assert add(store, url="https://example.org/") is None
    assert store.links.find("menu") == link


def test_a_batch_answers_each_claim_in_its_place(store):
    add(store, "held")
    results = store.links.add([Claim(draft(code)) for code in ("a", "held", "b", "a", "B", "c")])
    assert [link and link.code for link in results] == ["a", None, "b", None, None, "c"]


@pytest.mark.parametrize("kind", [CodeKind.CUSTOM, CodeKind.READABLE])
def test_custom_and_readable_codes_are_unique_ignoring_case(store, kind):
    link = add(store, "Straße")
    assert add(store, "STRASSE", kind=kind) is None
    assert store.links.find("STRASSE") is None
    assert store.links.find_folded(fold("STRASSE")) == [link]


def test_dense_codes_that_differ_in_case_are_strangers(store):
    dense = [add(store, code, kind=CodeKind.DENSE) for code in ("ab", "aB")]
    assert store.links.find_folded("ab") == []
    custom = add(store, "AB")
    assert [store.links.find(code).id for code in ("ab", "aB")] == [link.id for link in dense]
    assert store.links.find_folded("ab") == [custom]
    assert add(store, "AB", kind=CodeKind.DENSE) is None


def test_a_reuse_key_has_one_holder_even_when_it_has_ended(store):
    link = add(store, "a", reuse_key=KEY, expires_at=1.0)
    assert add(store, "b", reuse_key=KEY) is None
    assert store.links.reusable([KEY, OTHER_KEY]) == {KEY: link}


def test_a_claim_that_loses_holds_nothing(store):
    add(store, "a", reuse_key=KEY)
    assert add(store, "b", reuse_key=KEY) is None
    assert add(store, "a", reuse_key=OTHER_KEY) is None
    assert store.links.find_folded("b") == []
    assert store.links.reusable([OTHER_KEY]) == {}
    assert add(store, "B", reuse_key=OTHER_KEY)


@pytest.mark.parametrize(
    "fields",
    [
        pytest.param(lambda n: {"code": "menu"}, id="code"),
        pytest.param(lambda n: {"code": "menu"[: n % 5].upper() + "menu"[n % 5 :]}, id="folded"),
        pytest.param(lambda n: {"code": f"link{n}", "reuse_key": KEY}, id="reuse key"),
    ],
)
def test_one_of_many_parallel_claims_wins(store, other_store, fields):
    results = at_once(10, lambda n: add((store, other_store)[n % 2], **fields(n)))
    [winner] = filter(None, results)
    assert store.links.find(winner.code) == winner


def test_an_update_replaces_the_link_and_raises_its_version(store, other_store):
    old = add(store, title="Old", tags=("a",), expires_at=NOON + 5)
    fields = {"url": "https://example.org/", "title": None, "tags": ("b",), "expires_at": None}
    new = edit(store, old, **fields)
    assert new.version > old.version
    assert new == replace(old, version=new.version, **fields)
    assert other_store.links.find("menu") == new
    assert other_store.links.find_folded("menu") == [new]


def test_a_stale_update_or_removal_changes_nothing(store):
    old = add(store)
    new = edit(store, old, title="First")
    assert edit(store, old, title="Second") is None
    assert store.links.remove([(old, tombstone(old))]) == [False]
    assert store.links.find("menu") == new


def test_one_of_many_parallel_updates_wins(store, other_store):
    old = add(store)
    results = at_once(10, lambda n: edit((store, other_store)[n % 2], old, title=str(n)))
    assert list(filter(None, results)) == [store.links.find("menu")]


def test_a_reuse_key_is_free_once_dropped_or_removed(store):
    edit(store, add(store, "a", reuse_key=KEY), reuse_key=None)
    assert store.links.reusable([KEY]) == {}
    remove(store, add(store, "b", reuse_key=KEY))
    assert store.links.reusable([KEY]) == {}
    assert add(store, "c", reuse_key=KEY)


@pytest.mark.parametrize("expired", [False, True])
def test_a_tombstone_keeps_the_code(store, other_store, expired):
    left = remove(store, add(store, "Menu", owner=7, kind=CodeKind.READABLE), expired=expired)
    assert other_store.links.find("Menu") == left
    assert other_store.links.find_folded("menu") == [left]
    assert add(store, "Menu") is None
    assert add(store, "menu") is None


def test_a_removed_link_cannot_come_back_or_touch_its_successor(store):
    old = add(store)
    left = remove(store, old)
    assert edit(store, old, title="Back") is None
    new = add(store, replaces=left)
    assert edit(store, old, title="Back") is None
    assert store.links.remove([(old, left)]) == [False]
    assert store.links.find("menu") == new


@pytest.mark.parametrize("code", ["Menu", "menu"])
def test_a_claim_replaces_a_tombstone_in_either_case(store, code):
    old = add(store, "Menu")
    new = add(store, code, replaces=remove(store, old))
    assert new.id > old.id
    assert store.links.find_folded("menu") == [new]
    assert store.links.find("Menu") == (new if code == "Menu" else None)


def test_a_tombstone_is_replaced_once(store, other_store):
    left = remove(store, add(store))
    results = at_once(10, lambda n: add((store, other_store)[n % 2], replaces=left))
    [winner] = filter(None, results)
    later = remove(store, winner)
    assert add(store, replaces=left) is None
    assert store.links.find("menu") == later


def test_a_claim_that_loses_leaves_the_tombstone(store):
    add(store, "a", reuse_key=KEY)
    left = remove(store, add(store))
    assert add(store, replaces=left, reuse_key=KEY) is None
    assert store.links.find("menu") == left
