import codecs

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


def test_a_browsers_csv_is_marked_as_utf_8_and_a_programs_is_not(site):
    code = site.shorten("https://example.com/marked", tags=["café"])["code"]
    paths = [f"/links/{code}/stats", f"/links/{code}/visits", "/tags/café/stats", "/stats"]
    with site.sign_in() as browser:
        for path in (f"{path}?format=csv" for path in (*paths, "/popular", "/tags")):
            plain, marked = site.api.get(path).content, browser.get(f"/api/v1{path}").content
            assert plain[:1].isalpha()
            assert marked.startswith(codecs.BOM_UTF8 + plain.splitlines()[0])
    clicked = {"sec-fetch-mode": "navigate"}
    replies = [site.visitor.get("/api/v1/popular?format=csv", headers=h) for h in (clicked, {})]
    assert [reply.content.startswith(codecs.BOM_UTF8) for reply in replies] == [True, False]
