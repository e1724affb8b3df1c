import pytest
from msgspec.structs import replace

from linklet.base.errors import StoreError
from linklet.store.protocols import Claim, Expired, LinkFilter
from linklet.store.url_parts import STAMP_SECONDS, collect_parts, part_key
from tests.store.records import add, edit, remove
from tests.support.waiting import NOON

URL = "https://example.com/menu?b=2&a=1#top"
PARTS = {"https://example.com", "/menu", "?a=1&b=2"}
OTHER_PARTS = {"https://example.org", "/other"}


@pytest.fixture
def store(open_app):
    return open_app(split_urls=True).store


def kept(store):
    return set(store.parts.get([part_key(part) for part in PARTS | OTHER_PARTS]).values())


def collect_later(store, clock):
    """How many parts go once every stamp is old."""
    clock.now += STAMP_SECONDS + 1
    return collect_parts(store.parts, clock.now, 100)[1]


def test_each_part_is_stored_once_and_each_url_comes_back_exactly(store):
    urls = [URL, "https://example.com/menu?a=1&b=2", "https://example.com/menu#end"]
    for n, url in enumerate(urls):
        add(store, f"link{n}", url=url)
    assert [store.links.find(f"link{n}").url for n in range(3)] == urls
    assert store.parts.stamped(NOON + 1, 99).keys() == set(map(part_key, PARTS))


def test_every_read_gives_the_whole_url_on_a_node_that_does_not_split(store, other_store):
    link = add(store, url=URL, expires_at=NOON, reuse_key=b"key")
    links = other_store.links
    assert link.split
    assert link.url == URL
    assert links.find("menu") == links.reusable([b"key"])[b"key"] == link
    assert links.find_all(["menu"]) == links.find_folded("menu") == [link]
    assert (
        links.expired(Expired(NOON), 9) == links.page(LinkFilter(words=["top"]), None, 9) == [link]
    )


def test_a_new_destination_takes_the_form_of_the_node_that_edits_it(store, other_store, clock):
    whole = add(other_store, url="https://example.org/other")
    assert (store.links.find("menu"), kept(store)) == (whole, set())
    split = edit(other_store, edit(store, whole, url=URL), title="Still split")
    assert (collect_later(store, clock), kept(store)) == (0, PARTS)
    assert store.links.find("menu").url == URL
    edit(other_store, split, url=whole.url)
    assert (collect_later(store, clock), kept(store)) == (3, set())
    assert store.links.find("menu").url == whole.url


def test_a_record_that_was_split_elsewhere_is_stored_whole_where_that_is_off(
    store, other_store, clock
):
    link = add(store, url=URL)
    remove(store, link)
    collect_later(store, clock)
    other_store.links.add([Claim(replace(link, id=0, code="copy"))])
    assert other_store.links.find("copy").url == URL


def test_a_part_goes_with_its_last_link_but_not_at_once(store, clock):
    first, second = add(store, "a", url=URL), add(store, "b", url="https://example.org/menu")
    assert collect_later(store, clock) == 0
    assert store.parts.stamped(clock.now, 9) == {}
    remove(store, first)
    assert collect_parts(store.parts, clock.now + STAMP_SECONDS, 100) == (0, 0)
    assert (collect_later(store, clock), kept(store)) == (2, {"https://example.org", "/menu"})
    remove(store, second)
    assert (collect_later(store, clock), kept(store)) == (2, set())


def test_the_parts_of_a_claim_that_lost_are_removed(store, clock):
    add(store, url=URL)
    assert add(store, url="https://example.org/other") is None
    assert (collect_later(store, clock), kept(store)) == (2, PARTS)


class Overtaken:
    """The real parts, with something that happens just after the collector has checked them."""

    def __init__(self, parts, meanwhile):
        self._parts = parts
        self._meanwhile = meanwhile

    def used(self, keys):
        used = self._parts.used(keys)
        self._meanwhile()
        return used

    def __getattr__(self, name):
        return getattr(self._parts, name)


def test_an_unused_part_stays_when_a_parallel_create_takes_it(store, clock):
    remove(store, add(store, "old", url=URL))
    clock.now += STAMP_SECONDS + 1
    parts = Overtaken(store.parts, lambda: add(store, "new", url=URL))
    assert collect_parts(parts, clock.now, 100) == (3, 0)
    assert store.links.find("new").url == URL


def test_a_used_part_is_not_forgotten_when_a_parallel_delete_lets_it_go(store, clock):
    link = add(store, url=URL)
    clock.now += STAMP_SECONDS + 1
    collect_parts(Overtaken(store.parts, lambda: remove(store, link)), clock.now, 100)
    assert collect_later(store, clock) == 3


def test_a_url_is_stored_whole_when_another_text_has_the_key_of_a_part(store):
    store.parts.stamp({part_key("/menu"): "/stranger"}, NOON)
    assert add(store, url=URL).split is None
    assert store.links.find("menu").url == URL


def test_a_missing_part_is_a_failure_and_never_a_wrong_destination(store):
    add(store, url=URL)
    store.parts.remove({part_key("/menu"): NOON})
    with pytest.raises(StoreError, match="damaged"):
        store.links.find("menu")
