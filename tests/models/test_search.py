import pytest

from linklet.base.errors import InvalidInput
from linklet.models.search import link_words, query_words
from tests.store.records import draft


def test_a_link_has_the_words_of_its_code_title_tags_and_url_once_each():
    link = draft("Fall-Sale", title="Big sale", tags=("Shop",), url="https://a.example/caf%C3%A9")
    assert link_words(link) == ["fall", "sale", "big", "shop", "https", "a", "example", "cafe"]


@pytest.mark.parametrize(
    ("query", "words"),
    [
        ("", []),
        ("  ", []),
        ("Straße  MENU menu", ["strasse", "menu"]),
        ('"a" OR b* -c_d', ["a", "or", "b", "c", "d"]),
        ("東京map", ["東", "京", "map"]),
        ("हिन्दी 지도", ["हिन्दी", "지도"]),
        ("i❤\ufe0fny❤\ufe0e", ["i", "❤", "ny"]),
        ("🇫🇷🇩🇪", ["🇫🇷", "🇩🇪"]),
    ],
)
def test_a_query_is_cut_into_folded_words(query, words):
    assert query_words(query) == words


def test_an_accent_matches_however_the_url_spells_it():
    assert query_words("café")[0] in link_words(draft(url="https://example.com/cafe%CC%81"))


def test_a_long_word_is_cut_alike_in_the_link_and_the_query():
    assert query_words("x" * 100)[0] in link_words(draft(title="x" * 100))


def test_a_long_url_has_a_bounded_number_of_words_and_does_not_crowd_out_the_title():
    words = link_words(
        draft(title="kept", url="https://a.example/" + "/".join(map(str, range(999))))
    )
    assert len(words) == 256
    assert "kept" in words


@pytest.mark.parametrize("query", ["***", "a\0", pytest.param("x" * 8193, id="too long")])
def test_a_query_that_cannot_match_is_refused(query):
    with pytest.raises(InvalidInput, match=r"^q: "):
        query_words(query)
