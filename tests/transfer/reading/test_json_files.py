import json

import pytest

from linklet.transfer.incoming import BadRow
from tests.transfer.reading.files import URL, opened, read, refusal, write_rejected

ITEMS = [{"url": URL, "code": "menu", "clicks": 61}, {"code": 7, "url": URL, "clicks": "2"}]
LINKS = [{"url": URL, "codes": ("menu",), "clicks": 61}, {"url": URL, "codes": ("7",), "clicks": 2}]
LINES = [json.dumps(item) for item in ITEMS]
SAVED = {
    "list": (json.dumps(ITEMS), [1, 2]),
    "indented": (json.dumps({"items": ITEMS}, indent=1), [3, 8]),
    "cr": (json.dumps(ITEMS, indent=1).replace("\n", "\r"), [2, 7]),
    "an item a line": ('{"data": [\n' + ",\n".join(LINES) + "\n]}", [2, 3]),
    "powershell": (json.dumps(ITEMS).encode("utf-16"), [1, 2]),
    "fenced": (f"```json\n{json.dumps(ITEMS, indent=1)}\n```\n", [3, 8]),
    "jsonl": ("\ufeff" + "\r\n\r\n".join(LINES), [1, 3]),
    "decimals": (json.dumps([ITEMS[0], {"code": 7.0, "url": URL, "clicks": 2.0}]), [1, 2]),
}


@pytest.mark.parametrize("how", SAVED)
def test_json_as_people_save_it_gives_the_same_links_on_their_lines(how):
    content, lines = SAVED[how]
    assert (read(content), [row.line for row in opened(content)]) == (LINKS, lines)


def test_a_number_is_never_read_as_if_it_had_a_thousands_separator():
    assert read('[{"url": "a.example", "clicks": 1.234}]') == [
        "clicks: '1.2340' is not a whole number of 0 or more."
    ]


def test_a_list_of_urls_and_a_single_link():
    assert read(json.dumps([URL])) == read(json.dumps({"url": URL}, indent=1)) == [{"url": URL}]


def test_a_link_with_an_empty_list_is_no_empty_page():
    assert read(json.dumps({"url": URL, "links": []})) == [{"url": URL}]
    assert read(json.dumps({"total": 0, "links": []})) == []


def test_column_names_a_member():
    content = json.dumps([{"to": URL, "k": "menu"}, {"to": URL}])
    assert refusal(content)[0] == "column"
    assert refusal(content, columns=["url=to", "code=x"])[0] == "column"
    assert read(content, columns=["url=to", "code=k"]) == [
        {"url": URL, "codes": ("menu",)},
        {"url": URL},
    ]


def test_a_broken_line_is_a_bad_row_that_can_be_corrected():
    deep = '{"url": "a.example", "tags": %s}'
    lines = [LINES[0][:-1], LINES[1], "5", *(deep % ("[" * n + "]" * n) for n in (20, 5000))]
    source = opened("\n".join(lines))
    assert [(row.line, row.reason) for row in source if isinstance(row, BadRow)] == [
        (1, "It is not valid JSON: it ends too soon."),
        (3, "It is not an object with a URL."),
        (4, "It is nested more than 16 deep."),
        (5, "It is nested more than 16 deep."),
    ]
    rejects = write_rejected(source).decode()
    assert rejects.startswith(f"# Line 1: It is not valid JSON: it ends too soon.\n{lines[0]}\n")
    assert read(rejects.replace(lines[0], LINES[0]))[:2] == LINKS


def test_a_broken_document_is_refused_with_its_line():
    assert refusal(f"[\n{LINES[0]},\n]")[1].startswith("It is not valid JSON on line 3: trailing")
    assert refusal(f"[\n{LINES[0]},\n")[1] == "It is not valid JSON: it ends too soon."
    assert refusal("[" * 100_000)[1] == "It is nested more than 16 deep."


def test_a_document_has_a_limit_and_jsonl_none(monkeypatch):
    monkeypatch.setattr("linklet.transfer.reading.json_files.MAX_DOCUMENT_BYTES", 50)
    assert refusal(json.dumps(ITEMS))[1].startswith("The limit for a JSON document is")
    assert read("\n".join(LINES)) == LINKS


def test_a_document_that_would_fill_the_memory_is_refused_undecoded():
    assert "4,000,000 values" in refusal("[{}" + ",1" * 4_000_001 + "]")[1]
    assert "over the limit of 1,048,576 bytes" in refusal(f'[{{"url": "{"a" * 2**20}"}}]')[1]
