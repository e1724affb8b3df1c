import pytest

from linklet.base.text import parse_title
from linklet.fetching.page_metadata import page_title
from linklet.fetching.response import FetchResponse


def title(body, kind="text/html", status=200):
    return page_title(
        FetchResponse(("https://example.com/",), status, {"content-type": kind}, body)
    )


@pytest.mark.parametrize(
    ("text", "encoding", "header", "meta"),
    [
        ("Café 지도", "utf-8", "", ""),
        ("Привет", "cp1251", "windows-1251", ""),
        ("Привет", "koi8-r", '"KOI8-R"', '<meta charset="utf-8">'),
        ("“Café”", "cp1252", "iso-8859-1", ""),
        ("地図の表", "shift_jis", "", "<meta charset=Shift_JIS>"),
        (
            "지도",
            "euc-kr",
            "",
            '<META http-equiv=Content-Type content="text/html; charset=euc-kr">',
        ),
        ("朱镕基", "gbk", "GB2312", ""),
        ("똠", "cp949", "ks_c_5601-1987", ""),
        ("①", "cp932", "", "<meta charset='x-sjis'>"),
        ("ไทย", "cp874", "windows-874", ""),
        ("Café", "utf-8-sig", "iso-8859-1", ""),
        ("Café", "utf-16", "", ""),
        ("Café", "utf-8", "no-such-encoding", ""),
    ],
)
def test_a_title_is_decoded_as_declared(text, encoding, header, meta):
    body = f"<html><title>{text}</title><!--{' ' * 2000}-->{meta}".encode(encoding)
    assert title(body, f"text/html; charset={header}" if header else "text/html") == text


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        (b"<TITLE lang=en>\n A &amp; <b>B</b>\x1b\t</TITLE><title>2</title>", "A & <b>B</b>"),
        (b"<!--<title>1</title>--><script>'<title>2</title>'</script><title>3</title>", "3"),
        (b"<svg><title>Icon</title></svg>", None),
        (b"<title> </title>", None),
        (b"<title>Cut off", None),
        (b"<title>Caf\xe9</title>", None),
        (b"<meta charset=utf_32><title>A</title>", None),
        (b"", None),
    ],
)
def test_only_the_pages_own_readable_title_is_taken(body, expected):
    assert title(body) == expected


def test_a_long_title_is_cut_to_one_that_a_user_could_have_typed():
    cut = title(f"<title>{'지' * 100_000}</title>".encode())
    assert cut == parse_title(cut) == "지" * 511 + "…"


def test_a_title_is_found_behind_markup_that_would_hang_a_parser():
    assert title(b"<div>" * 200_000 + b"<title>Deep</title>") == "Deep"


def test_an_error_page_or_another_type_has_none():
    assert title(b"<title>Not found</title>", status=404) is None
    assert title(b"<title>Source</title>", "text/plain") is None
