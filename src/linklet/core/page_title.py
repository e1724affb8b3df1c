"""The title of a fetched page."""

import codecs
import re

from linklet.core.answer import Answer
from linklet.core.text import MAX_TITLE_LENGTH, as_line

_MAX_TITLE_BYTES = 8192
_MAX_META_BYTES = 400
# The parser looks a label up among Python's codecs. Browsers mean a wider encoding by these.
_WIDER = {
    **dict.fromkeys((b"iso-8859-1", b"latin1", b"us-ascii"), b"cp1252"),
    **dict.fromkeys((b"gb2312", b"gbk"), b"gb18030"),
    **dict.fromkeys((b"euc-kr", b"ks_c_5601-1987"), b"cp949"),
    **dict.fromkeys((b"shift_jis", b"shift-jis", b"x-sjis", b"windows-31j"), b"cp932"),
    **dict.fromkeys((b"windows-874", b"tis-620"), b"cp874"),
}
_CHARSET = re.compile(r"""charset\s*=\s*["']?([\w.:-]{1,40})""", re.IGNORECASE | re.ASCII)
# Each branch matches even if its end is missing, which keeps the scan linear.
_ELEMENTS = re.compile(
    rb"""<!--.*?(?:-->|\Z)
       | <(script|style|svg|textarea)[\s>].*?(?:</\1|\Z)
       | (?P<meta><meta\s[^>]*>?)
       | (?P<title><title[\s>].*?(?:(?P<end></title)|\Z))""",
    re.IGNORECASE | re.DOTALL | re.VERBOSE,
)


def page_title(answer: Answer) -> str | None:
    """None for an error page, and for a title that its declared encoding cannot decode."""
    if not (answer.has_content and answer.is_html):
        return None
    from selectolax.lexbor import LexborHTMLParser

    try:
        element = LexborHTMLParser(_excerpt(answer), encoding=True).css_first("title")
    except UnicodeError:
        return None
    title = as_line(element.text(), MAX_TITLE_LENGTH) if element else ""
    return title if title and "\N{REPLACEMENT CHARACTER}" not in title else None


def _excerpt(answer: Answer) -> bytes:
    """The title and what declares its encoding, for the parser to decode.

    A whole page can take the parser quadratic time and memory, and the parser sees no headers.
    """
    body = answer.body
    if body.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return body[:_MAX_TITLE_BYTES]
    meta = title = b""
    if label := _CHARSET.search(answer.headers.get("content-type", "")):
        meta = f'<meta charset="{label[1]}">'.encode()
    for found in _ELEMENTS.finditer(body):
        if found["end"]:
            title = title or found["title"][:_MAX_TITLE_BYTES] + b">"
        elif (tag := found["meta"]) and len(tag) <= _MAX_META_BYTES:
            meta = meta or (tag if re.search(rb"(?i)charset\s*=", tag) else b"")
        if meta and title:
            break
    meta = re.sub(rb"[\w-]+", lambda word: _WIDER.get(word[0].lower(), word[0]), meta)
    return (codecs.BOM_UTF8 if body.startswith(codecs.BOM_UTF8) else b"") + meta + title
