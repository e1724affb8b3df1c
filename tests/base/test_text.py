import pytest

from linklet.base.errors import InvalidInput
from linklet.base.text import parse_tags, parse_title


def test_a_title_becomes_one_composed_line():
    assert parse_title("  Cafe\u0301\r\n\tmenu\u2028<b> ") == "Café menu <b>"


@pytest.mark.parametrize("title", [None, "", " \n"])
def test_a_blank_title_is_no_title(title):
    assert parse_title(title) is None


def test_a_long_title_is_refused_and_never_cut():
    assert parse_title("x" * 512) == "x" * 512
    with pytest.raises(InvalidInput, match="title: the limit is 512"):
        parse_title("x" * 513)


@pytest.mark.parametrize("character", ["\0", "\x1b", "\x7f", "\x9b", "\ud800"], ids=ascii)
def test_an_unprintable_character_is_refused_in_a_printable_message(character):
    with pytest.raises(InvalidInput, match="not a printable character") as refusal:
        parse_title(f"a{character}b")
    assert str(refusal.value).isprintable()


def test_tags_keep_their_order_and_first_spelling():
    tags = ["Work", " to  read ", "WORK", "cafe\u0301", "CAFÉ"]
    assert parse_tags(tags) == ("Work", "to read", "café")


def test_repeats_do_not_count_towards_the_limit_on_tags():
    tags = tuple(f"{n:064}" for n in range(32))
    assert parse_tags(tags * 2) == tags


@pytest.mark.parametrize(
    ("tags", "reason"),
    [
        ([" "], "empty"),
        (["a,b"], "comma"),
        (["[a]"], "square bracket"),
        (["x" * 65], "limit is 64"),
        ([str(n) for n in range(33)], "at most 32"),
    ],
)
def test_bad_tags_are_refused_with_the_reason(tags, reason):
    with pytest.raises(InvalidInput, match=reason) as refusal:
        parse_tags(tags)
    assert refusal.value.field == "tags"


def test_a_line_that_normalising_lengthens_is_still_within_its_limit():
    assert parse_title("\u0958" * 256) == "\u0915\u093c" * 256
    with pytest.raises(InvalidInput, match="limit is 512"):
        parse_title("\u0958" * 257)
