"""Changing many links, through every door."""

import json

from selectolax.lexbor import LexborHTMLParser

from linklet import Linklet


def send(browser, page, having, **typed):
    """Post the form that has this element, with its hidden fields."""
    [form] = [one for one in LexborHTMLParser(page.text).css("main form") if one.css(having)]
    given = form.css("input[type=hidden], button[name]")
    fields = {one.attributes["name"]: one.attributes["value"] for one in given}
    return browser.post(form.attributes["action"], data=fields | typed)


def test_each_door_changes_many_links(new_site):
    site = new_site().start()
    with Linklet(**site.settings) as library, site.sign_in() as browser:
        for code in ("a", "b"):
            library.shorten(f"old.test/{code}", code=code, tags=["<i>"])
        library.shorten("old.test/c", code="c")

        job = {"action": "disable", "tag": "<i>"}
        assert site.api.post("/links/bulk", json=job).json()["changed"] == 2
        assert site.visitor.get("/a").status_code == 410
        assert site.api.post("/links/bulk", json={"action": "delete"}).status_code == 422
        assert library.bulk("enable", all=True).unchanged == 1
        assert [one.number for one in library.history("a")] == [3, 2, 1]

        result = site.run("links", "move", "old.test", "new.test", "-q", "a", "--dry-run")
        assert result.stdout == f"{site.url}/a\thttps://new.test/a\t<i>\n"
        assert result.stderr == "Dry run, nothing was done: 1 changed, 0 unchanged, 0 failed\n"
        assert site.run("links", "delete", check=False).returncode == 2
        library.update("c", tags=[str(n) for n in range(32)])
        result = site.run("links", "tag", "x", "--all", check=False)
        assert result.returncode == 1
        assert result.stderr.startswith(f"linklet: {site.url}/c: A link has at most 32 tags.\n")
        lines = site.run("tags", "merge", "x", "y", "--into", "z", "--json").stdout.splitlines()
        assert [json.loads(line)["tags"] for line in lines] == [["<i>", "z"]] * 2

        listing = LexborHTMLParser(browser.get("/-/tags/<i>").text)
        choices = browser.get(listing.css_first("a[href^='/-/bulk']").attributes["href"])
        refused = send(browser, choices, "[name=to_host]", from_host="old.test", to_host="a b")
        assert (refused.status_code, 'value="a b"' in refused.text) == (422, True)
        dry = send(browser, choices, "[name=to_tag]", tags="z, y,", to_tag="w")
        assert "2 links changed" in send(browser, dry, "[name=confirm]").text
        dry = send(browser, choices, "[value=delete]", action="delete")
        assert ("2 links would be deleted" in dry.text, "<i>" in dry.text) == (True, False)
        library.shorten("old.test/d", code="d", tags=["<i>"])
        assert library.get("a").tags == ["<i>", "w"]
        assert "2 links deleted" in send(browser, dry, "[name=confirm]").text

        unfiltered = browser.get("/-/bulk")
        assert send(browser, unfiltered, "[value=delete]", action="delete").status_code == 422
        assert [link.code for link in library.list()] == ["d", "c"]
    assert "Traceback" not in site.log
