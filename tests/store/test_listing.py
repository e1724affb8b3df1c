import pytest

from linklet.models.search import query_words
from linklet.store.protocols import LinkFilter
from tests.store.records import add, add_many, edit, remove


def codes(store, query="", *, before=None, limit=100, **where):
    page = store.links.page(LinkFilter(words=query_words(query), **where), before, limit)
    return [link.code for link in page]


def test_a_page_holds_whole_links_below_an_id_highest_first(store):
    links = add_many(store, 5)
    assert store.links.page(LinkFilter(), None, 2) == [links[4], links[3]]
    assert store.links.page(LinkFilter(), links[3].id, 9) == [links[2], links[1], links[0]]
    assert store.links.page(LinkFilter(), links[0].id, 9) == []


def test_pages_also_run_upward_with_the_same_filters(store):
    a, b, c = (add(store, code, owner=2, tags=("work",), title="report") for code in "abc")
    other = add(store, "d", owner=3)
    assert store.links.page_after(LinkFilter(), b.id, 9) == [c, other]
    for where in (LinkFilter(owner=2), LinkFilter(tag_key="work"), LinkFilter(words=["rep"])):
        assert store.links.page_after(where, 0, 2) == [a, b]
        assert store.links.page_after(where, b.id, 2) == [c]


def test_filters_combine_with_each_other_and_with_paging(store):
    add(store, "a", owner=2, tags=("Work",), title="report")
    add(store, "b", owner=2, tags=("home", "work"), title="report")
    add(store, "c", owner=3, tags=("work",), title="report")
    add(store, "d", owner=2, tags=("workshop",), title="report")
    last = add(store, "e", owner=2, tags=("work",), title="other")
    assert codes(store, owner=2) == ["e", "d", "b", "a"]
    assert codes(store, tag_key="work") == ["e", "c", "b", "a"]
    assert codes(store, tag_key="work", before=last.id, limit=2) == ["c", "b"]
    assert codes(store, "report", owner=2, tag_key="work") == ["b", "a"]
    assert codes(store, "report", before=store.links.find("c").id, limit=1) == ["b"]


def test_each_word_must_start_a_word_of_the_link(store):
    add(
        store, "Fall-Sale", title="Café 東京 🍕 🇫🇷", tags=("Меню",), url="https://shop.example/near"
    )
    add(store, "other", title="Canteen 🇫🇮")
    found = [
        "fall",
        "SAL",
        "café",
        "cafe",
        "東京",
        "🍕",
        "🇫🇷",
        "мен",
        "shop.example",
        "sale shop",
        "NEAR",
    ]
    missed = ["ale", "falls", "sale other", "sale OR other", "大阪", "🇷🇴"]
    assert {query: codes(store, query) for query in found + missed} == {
        query: ["Fall-Sale"] if query in found else [] for query in found + missed
    }


@pytest.mark.parametrize("tag", ["a.b", "$ne", "100%", "it's", "to read"])
def test_a_tag_is_matched_literally(store, tag):
    add(store, "tagged", tags=(tag,))
    add(store, "other", tags=("axb", "1000", "to"))
    assert codes(store, tag_key=tag) == ["tagged"]


def test_filters_follow_an_update_and_the_link_keeps_its_place(store):
    link = add(store, "a", title="before", tags=("old", "kept"))
    add(store, "b", tags=("kept",))
    edit(store, link, title="after", tags=("kept", "new"))
    assert codes(store, "before") == codes(store, tag_key="old") == []
    assert codes(store, "after") == codes(store, tag_key="new") == ["a"]
    assert codes(store) == codes(store, tag_key="kept") == ["b", "a"]


def test_a_removed_link_is_in_no_list(store):
    remove(store, add(store, title="report", tags=("work",)))
    assert codes(store) == codes(store, "report") == codes(store, tag_key="work") == []


def test_the_sign_of_a_language_is_part_of_its_name(store):
    add(store, "cpp", title="Modern C++17", url="https://a.example/")
    add(store, "sharp", url="https://b.example/learn/c%23")
    add(store, "shop", url="https://example.com/c#top")
    assert [codes(store, query) for query in ("c++", "C#")] == [["cpp"], ["sharp"]]
    assert codes(store, "c") == ["shop", "sharp", "cpp"]
