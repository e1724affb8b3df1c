from selectolax.lexbor import LexborHTMLParser


def test_a_list_of_links_leads_to_an_export_of_what_it_shows(site, api):
    codes = [site.shorten(tags=["exported"], title=title)["code"] for title in ("Café", "Bar")]
    with site.sign_in() as browser:
        page = LexborHTMLParser(browser.get("/-/search?q=exported+caf").text)
        anchors = page.css("a[href*='/export?']")
        as_csv, as_jsonl = (browser.get(anchor.attributes["href"]) for anchor in anchors)
    assert as_csv.headers["content-type"] == "text/csv; charset=utf-8"
    assert as_csv.headers["content-disposition"] == 'attachment; filename="links.csv"'
    assert [line.split(",")[0] for line in as_csv.text.splitlines()] == ["\ufeffcode", codes[0]]
    assert as_jsonl.json()["title"] == "Café"

    plain = api.get("/export", params={"tag": "exported"}).text
    assert [line.split(",")[0] for line in plain.splitlines()] == ["code", *codes]
    for wrong in ({"format": "xml"}, {"q": "!"}):
        assert api.get("/export", params=wrong).status_code == 422
