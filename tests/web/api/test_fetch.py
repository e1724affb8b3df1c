import subprocess
import sys

from linklet.fetching.http_client import USER_AGENT
from tests.support.answers import refusal
from tests.support.destination import FETCHING, Destination
from tests.support.waiting import eventually


def test_a_page_is_fetched_on_request_only_and_a_fetch_in_flight_lets_the_server_stop(new_site):
    site = new_site(**FETCHING).start()
    with Destination() as mock:
        silent = site.shorten(mock.page("/silent", held=True))["code"]
        code = site.shorten(mock.page("/", b"<title>Lunch</title>"))["code"]
        refusal(site.visitor.post(f"/api/v1/links/{code}/fetch"), 401)
        refusal(site.api.post("/links/absent/fetch"), 404)
        assert site.api.post(f"/links/{code}/fetch").status_code == 202
        eventually(lambda: site.api.get(f"/links/{code}").json()["title"] == "Lunch")
        assert mock.connections == 1

        assert site.api.post(f"/links/{silent}/fetch").status_code == 202
        eventually(lambda: mock.connections == 2)
        assert site.stop() == 0
    assert "Traceback" not in site.log


def test_with_fetch_pages_off_the_request_is_refused(site, api):
    assert "fetch_pages" in refusal(api.post(f"/links/{site.shorten()['code']}/fetch"), 409)


def test_another_linklet_counts_a_fetch_as_a_bot(site):
    code = site.shorten(reuse=False)["code"]
    site.visitor.get(f"/{code}", headers={"user-agent": USER_AGENT})
    assert site.figures(code) == (0, 1)


def test_a_site_that_has_fetched_nothing_has_not_loaded_the_libraries(tmp_path):
    script = (
        "import sys, linklet\n"
        "with linklet.Linklet(data_dir=sys.argv[1]) as links: links.asgi()\n"
        "print(sorted({'httpx', 'httpcore', 'selectolax'} & set(sys.modules)))"
    )
    assert subprocess.check_output([sys.executable, "-c", script, tmp_path], text=True) == "[]\n"
