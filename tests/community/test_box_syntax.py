from functools import partial

import pytest
from hypothesis import given
from hypothesis import strategies as st

from linklet.base.address import SiteAddress
from linklet.base.destination import DEFAULT_SCHEMES, parse_destination
from linklet.base.errors import InvalidInput
from linklet.community.box_syntax import (
    SYNTAX,
    Help,
    OpenPanel,
    OpenTag,
    Remark,
    Say,
    Search,
    Shorten,
    parse_box,
    parse_panel_box,
    parse_remark,
)

A = "https://example.com/a"
parse = partial(
    parse_box,
    address=SiteAddress("https://sho.rt/s"),
    destination=partial(parse_destination, schemes=DEFAULT_SCHEMES, max_bytes=8192),
)


@pytest.mark.parametrize(
    ("text", "remark"),
    [
        ("ana: well said [python, web]", Remark("ana", "well said", ("python", "web"))),
        ("  ana:   well\nsaid ", Remark("ana", "well said")),
        ("well said", Remark(None, "well said")),
        ("ana: [python]", Remark("ana", "", ("python",))),
        ("[#python, Python, , two words]", Remark(None, "", ("python", "two words"))),
        ("ana:", Remark("ana")),
        ("민지: 좋아요 [한국어]", Remark("민지", "좋아요", ("한국어",))),
        ("2pac: yes", Remark("2pac", "yes")),
        ("https: is safer than http", Remark(None, "https: is safer than http")),
        ("HTTPS://example.com is up", Remark(None, "HTTPS://example.com is up")),
        ("10: a good hour", Remark(None, "10: a good hour")),
        ("at 10:30 we meet", Remark(None, "at 10:30 we meet")),
        ("one thing: it works", Remark(None, "one thing: it works")),
        ("see [1] for more", Remark(None, "see [1] for more")),
        ("see example.com/?f[size]", Remark(None, "see example.com/?f[size]")),
        ("use a[0]", Remark(None, "use a[0]")),
        ("see [1] and [web]", Remark(None, "see [1] and", ("web",))),
        ("an empty list is []", Remark(None, "an empty list is []")),
    ],
)
def test_each_part_of_a_remark_is_optional(text, remark):
    assert parse_remark(text) == remark


@pytest.mark.parametrize(
    ("text", "command"),
    [
        ("example.com/a", Shorten(A)),
        (
            "example.com/a ana: worth reading [python, web]",
            Shorten(A, Remark("ana", "worth reading", ("python", "web"))),
        ),
        ("example.com/a?f[size][]", Shorten(A + "?f[size][]")),
        ("http://[2001:db8::1]", Shorten("http://[2001:db8::1]/")),
        ("example.com/a /as Menu /TTL 7d", Shorten(A, code="Menu", ttl="7d")),
        ("/unlisted example.com/a", Shorten(A, public=False)),
        (
            "example.com/a good [web] /public",
            Shorten(A, Remark(None, "good", ("web",)), public=True),
        ),
        ("example.com/a see /etc/hosts", Shorten(A, Remark(None, "see /etc/hosts"))),
        ("mailto:team@example.com", Shorten("mailto:team@example.com")),
        ("#python", OpenTag("python")),
        ("#c#", OpenTag("c#")),
        (" #two words", OpenTag("two words")),
        ("/menu", OpenPanel("menu")),
        ("sho.rt/s/menu", OpenPanel("menu")),
        ("https://sho.rt/s/%EC%A7%80%EB%8F%84+", OpenPanel("지도")),
        ("sho.rt/s/menu ana: tasty", Say("menu", Remark("ana", "tasty"))),
        ("sho.rt/s/menu /as lunch", Shorten("https://sho.rt/s/menu", code="lunch")),
        ("sho.rt/other", Shorten("https://sho.rt/other")),
        ("python   web", Search("python web")),
        ("about example.com", Search("about example.com")),
        ("#python #web", Search("#python #web")),
        ("3.14", Search("3.14")),
        ("note: python", Search("note: python")),
        ("?", Help()),
        ("  ", Help()),
    ],
)
def test_the_home_box_tells_its_commands_apart(text, command):
    assert parse(text) == command


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("javascript:alert(1)", "never allowed"),
        ("https://", "not a URL"),
        ("example.com:99999", "not a URL"),
        ("example.com/" + "a" * 9000, "8192 bytes"),
        ("example.com /as", "needs a value"),
        ("example.com /as a?b", "cannot contain"),
        ("example.com /ttl soon", "not a duration"),
        ("example.com /ttl 1d /ttl 2d", "given twice"),
        ("example.com /public /unlisted", "not both"),
        ("example.com /unlsited", "Did you mean /unlisted"),
        ("hello /public", "goes with a URL"),
        ("example.com " + "x" * 1001, "1000 characters"),
        ("example.com [a, b, c, d, e, f, g, h, i]", "at most 8 tags"),
        ("example.com [..]", "cannot be a tag"),
        ("example.com \x07", "not a printable"),
        ("x" * 40_001, "40000 characters"),
    ],
    ids=lambda value: value[:30],
)
def test_a_line_that_cannot_work_is_refused_with_the_reason(text, reason):
    with pytest.raises(InvalidInput, match=reason):
        parse(text)


def test_in_a_panel_all_but_the_question_mark_is_a_comment():
    assert parse_panel_box(" ? ", "menu") == Help()
    for text in ("example.com/a", "#python", "/as x", "why?"):
        assert parse_panel_box(text, "menu") == Say("menu", Remark(None, text))


def test_the_examples_of_the_help_show_every_command():
    assert {parse(example).action for example in SYNTAX} == {"shorten", "tag", "panel", "search"}


_PIECES = ["example.com/a", "sho.rt/s/", "/as", "/ttl", "/public", "https:", "ana:", *" []#,:/?+"]


@given(st.lists(st.sampled_from(_PIECES) | st.text(max_size=3), max_size=10).map("".join))
def test_any_line_gives_a_command_or_a_one_line_refusal(text):
    try:
        answer = parse(text).action
    except InvalidInput as error:
        answer = str(error)
    assert answer
    assert answer.isprintable()
