import pytest

from tests.transfer.reading.files import URL, opened, read, refusal, write_rejected

START = "<!DOCTYPE NETSCAPE-Bookmark-file-1>\n"
BOOKMARKS = f"""{START}<TITLE>Bookmarks</TITLE>
<DL><p>
    <DT><H3 PERSONAL_TOOLBAR_FOLDER="true">Bookmarks bar</H3>
    <DL><p>
        <DT><H3>Food, drink</H3>
        <DL><p>
            <DT><A HREF="{URL}?a=1&amp;b=2&copy=3" ADD_DATE="1700000001"
                TAGS="a,b">Café &amp; bar</A>
            <DD>A note
        </DL><p>
        <DT><A HREF="{URL}" ADD_DATE="0">=1+1
    </DL><p>
    <dt><a href="place:sort=8"></a>
</DL><p>
"""
LINKS = [
    {
        "url": f"{URL}?a=1&b=2&copy=3",
        "title": "Café & bar",
        "tags": ("a", "b", "Food, drink"),
        "created_at": 1700000001,
    },
    {"url": URL, "title": "=1+1"},
    {"url": "place:sort=8"},
]


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_bookmarks_keep_their_urls_dates_tags_and_folders(line_end):
    content = BOOKMARKS.replace("\n", line_end)
    source = opened(content)
    assert (source.name, source.total, [row.line for row in source]) == (
        "bookmarks",
        3,
        [8, 12, 14],
    )
    assert read(content) == read(write_rejected(source)) == LINKS


def test_tags_can_be_left_out():
    source = opened(BOOKMARKS, columns=["tags="])
    assert {row.tags for row in (*source, *opened(write_rejected(source)))} == {()}


def test_a_file_that_is_cut_or_too_deep_is_refused():
    assert refusal(f'{START}<DT><A HREF="https://exa')[1] == "A tag on line 2 is never closed."
    assert refusal(START + "<A\n" * 1000 + ">")[1] == "A tag on line 2 is never closed."
    assert refusal(START + "<DL>" * 102)[1] == "Its folders are nested more than 100 deep."
