import pytest

from tests.support.scanner import picture, scan


def test_anyone_gets_the_code_of_an_unlisted_link_and_it_counts_no_visit(site):
    site.shorten(code="Qr-Menu")
    svg = site.visitor.get("/api/v1/links/qr-menu/qr")
    png = site.visitor.get("/api/v1/links/Qr-Menu/qr?format=png&size=200")
    assert svg.headers["content-type"] == "image/svg+xml"
    assert png.headers["content-type"] == "image/png"
    assert png.headers["content-disposition"] == "inline; filename*=UTF-8''Qr-Menu.png"
    assert scan(svg.content) == scan(png.content) == f"{site.url}/Qr-Menu?qr"
    assert 150 < picture(png.content).width <= 200
    assert site.figures("Qr-Menu") == (0, 0)


def test_a_scan_under_a_base_url_with_a_path_leads_to_the_destination(new_site, store_address):
    site = new_site(base_url="https://example.com/s", store=store_address).start()
    site.shorten("https://example.org/map", code="지도")
    for kind in ("svg", "png"):
        text = scan(site.visitor.get(f"/s/api/v1/links/지도/qr?format={kind}").content)
        assert text == "https://example.com/s/%EC%A7%80%EB%8F%84?qr"
    answer = site.visitor.get(text.removeprefix("https://example.com"))
    assert answer.headers["location"] == "https://example.org/map"


@pytest.mark.parametrize("query", ["format=gif", "size=63", "size=4097", "size=big", "colour=red"])
def test_a_bad_parameter_is_refused_by_name(site, query):
    answer = site.visitor.get(f"/api/v1/links/{site.shorten()['code']}/qr?{query}")
    assert (answer.status_code, answer.json()["field"]) == (422, query.partition("=")[0])


def test_only_a_live_link_has_a_code(site, api):
    site.shorten(code="qr-gone")
    api.delete("/links/qr-gone")
    assert site.visitor.get("/api/v1/links/qr-gone/qr").status_code == 410
    assert site.visitor.get("/api/v1/links/qr-never/qr").status_code == 404
