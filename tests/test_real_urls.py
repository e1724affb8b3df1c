import json
from collections import Counter

from ada_url import URL

from tests.support.programs import shared_file
from tests.support.site import visit


def test_real_urls_come_back_and_redirect_in_their_whatwg_form(new_site):
    text = shared_file("urls.txt").read_text(encoding="utf-8")
    expected = [URL(line).href for line in text.removesuffix("\n").split("\n")]
    assert len(expected) == 10_676
    site = new_site()

    short_urls = site.run("shorten", "-", stdin=text).stdout
    assert site.run("expand", "-", stdin=short_urls).stdout.splitlines() == expected
    assert len(set(short_urls.splitlines())) == len(set(expected))

    with site.start().connect() as connection:
        answers = [visit(connection, url.removeprefix(site.url)) for url in short_urls.splitlines()]
    assert answers == [(302, url) for url in expected]

    assert site.stop() == 0
    links = map(json.loads, site.run("list", "--json").stdout.splitlines())
    assert {link["url"]: link["visits"] for link in links} == Counter(expected)
