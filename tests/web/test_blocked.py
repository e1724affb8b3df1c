"""The doors of the blocklist: API, page and terminal."""

from tests.support.answers import Page, refusal
from tests.support.forms import Form
from tests.support.waiting import eventually


def test_the_api_blocks_lists_and_unblocks(site, api):
    code = site.shorten("https://www.bücher.example/")["code"]
    assert site.visitor.get(f"/{code}").status_code == 302

    made = api.post("/blocked-hosts", json={"host": "Bücher.example"})
    assert (made.status_code, made.json()["host"]) == (201, "xn--bcher-kva.example")
    assert api.get("/blocked-hosts").json() == {"items": [made.json()]}
    stopped = site.visitor.get(f"/{code}")
    assert stopped.status_code == 410
    assert "This link is blocked" in Page(stopped).text
    assert "blocked" in refusal(api.post("/links", json={"url": "bücher.example/new"}), 422)
    assert "not a host" in refusal(api.post("/blocked-hosts", json={"host": "a b"}), 422)

    assert api.delete("/blocked-hosts/bücher.example").status_code == 204
    assert site.visitor.get(f"/{code}").status_code == 302
    refusal(api.delete("/blocked-hosts/bücher.example"), 404)


def test_the_page_blocks_and_unblocks(site):
    assert site.visitor.get("/-/blocked").status_code == 401
    with site.sign_in() as admin:
        csrf = Page(admin.get("/-/blocked")).csrf

        def post(path, host, csrf=csrf):
            return admin.post(path, data={"host": host, "csrf": csrf}, follow_redirects=True)

        assert post("/-/blocked", "forged.example", csrf="").status_code == 403
        refused = post("/-/blocked", '"><b>')
        assert refused.status_code == 422
        assert Page(refused).values("input", "value", name="host") == ['"><b>']
        page = Page(post("/-/blocked", "https://Page.example/x"))
        assert page.values("button", "value", name="host") == ["page.example"]
        assert post("/-/blocked/remove", "page.example", csrf="").status_code == 403
        assert (
            "No host is blocked"
            in Page(
                Form(admin, post("/-/blocked/remove", "page.example"), "Unblock").send(follow=True)
            ).text
        )


def test_the_terminal_stops_a_link_that_a_server_has_cached(site):
    code = site.shorten("https://terminal.example/")["code"]
    assert site.visitor.get(f"/{code}").status_code == 302
    assert site.run("host", "block", "Terminal.example").stdout == "terminal.example\n"
    eventually(lambda: site.visitor.get(f"/{code}").status_code == 410)
    assert site.run("host", "list").stdout.startswith("terminal.example\t20")
    site.run("host", "unblock", "terminal.example")
    eventually(lambda: site.visitor.get(f"/{code}").status_code == 302)
