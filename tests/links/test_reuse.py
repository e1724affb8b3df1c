import pytest

from tests.store.threads import at_once
from tests.support.cast import OTHER_URL, OUTSIDER, OWNER, URL, listed, shorten, update


def test_the_same_url_gives_the_same_link_and_counts_a_share(app):
    spellings = [URL, "example.com/page", "HTTPS://EXAMPLE.COM:443/page"]
    results = [app.shortener.shorten(OWNER, {"url": url}) for url in spellings]
    assert [(r.reused, r.link.shares) for r in results] == [(False, 0), (True, 1), (True, 2)]
    assert [result.link.code for result in results] == listed(app) * 3


@pytest.mark.parametrize(
    "option",
    [
        {"reuse": False},
        {"code": "menu"},
        {"title": "Menu"},
        {"tags": ["food"]},
        {"ttl": 60},
        {"expires_at": "2030-01-01T00:00:00Z"},
        {"public": True},
    ],
    ids=lambda option: next(iter(option)),
)
def test_a_link_with_an_option_neither_reuses_nor_is_reused(app, option):
    plain_first = [shorten(app), shorten(app, **option)]
    app.links.delete(OWNER, plain_first[0].code)
    assert len({link.code for link in (*plain_first, shorten(app))}) == 3


def test_blank_options_are_no_options(app):
    assert shorten(app).code == shorten(app, title=" ", tags=[], ttl=None, public=False).code


def test_owners_do_not_share_links(app):
    assert shorten(app).code != shorten(app, user=OUTSIDER).code


def test_an_edited_link_is_not_reused_for_either_url(app):
    link = shorten(app)
    update(app, link.code, url=OTHER_URL)
    assert link.code not in (shorten(app).code, shorten(app, OTHER_URL).code)


def test_an_edit_that_changes_nothing_keeps_the_link_reusable(app):
    link = shorten(app)
    update(app, link.code, url=URL, title=None)
    assert shorten(app).code == link.code


def test_a_deleted_link_is_not_reused(app):
    link = shorten(app)
    app.links.delete(OWNER, link.code)
    assert shorten(app).code != link.code


def test_a_url_repeated_in_a_batch_reuses_its_first_link(app):
    results = app.shortener.shorten_all(OWNER, [{"url": url} for url in (URL, OTHER_URL, URL, URL)])
    assert [result.reused for result in results] == [False, False, True, True]
    assert [results[n].link.code for n in (2, 3)] == [results[0].link.code] * 2
    assert app.links.get(OWNER, results[0].link.code).shares == 2


def test_20_parallel_creates_of_one_url_give_one_link_and_19_shares(app, open_app):
    apps = (app, open_app())
    results = at_once(20, lambda n: apps[n % 2].shortener.shorten(OWNER, {"url": URL}))
    [link] = app.links.every(OWNER)
    assert {result.link.code for result in results} == {link.code}
    assert sum(result.reused for result in results) == link.shares == 19
