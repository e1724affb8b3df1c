import pytest

from linklet.base import readable
from linklet.base.errors import Conflict, Gone, InvalidInput, NotFound
from linklet.settings import Settings
from tests.support.cast import ADMIN, OTHER_URL, OWNER, SITE, URL, listed, shorten, update

DOMAINS = "go.example, http://bücher.example:8080"


@pytest.fixture
def app(open_app):
    return open_app(domains=DOMAINS)


def test_a_new_code_can_be_given_as_its_short_url(app):
    shorten(app, code="menu")
    assert app.editor.add_alias(OWNER, "menu", "go.example/food").aliases == ["food@go.example"]
    assert update(app, "menu", code="https://go.example/lunch").code == "lunch@go.example"


def test_each_domain_has_its_own_codes(app):
    home, go = shorten(app, code="Menu"), shorten(app, OTHER_URL, code="Menu", domain="Go.Example")
    assert (home.code, home.short_url) == ("Menu", f"{SITE}/Menu")
    assert (go.code, go.short_url) == ("Menu@go.example", "https://go.example/Menu")
    for typed in (go.code, go.short_url, "go.example/menu).", "http://GO.example./MENU/"):
        assert app.links.expand(typed) == OTHER_URL
    assert app.links.expand("Menu@localhost") == app.links.expand("menu") == URL
    assert listed(app, query=go.short_url) == [go.code]
    with pytest.raises(Conflict):
        shorten(app, code="MENU@go.example")
    with pytest.raises(NotFound):
        app.links.expand("bücher.example:8080/Menu")
    app.links.delete(OWNER, go.short_url)
    with pytest.raises(Gone):
        app.links.expand(go.short_url)
    assert app.links.expand("menu") == URL
    longest = shorten(app, code="x" * 128 + "@bücher.example")
    assert longest.short_url == "http://xn--bcher-kva.example:8080/" + "x" * 128
    assert app.links.get(OWNER, longest.short_url) == longest


def test_an_unknown_domain_is_refused_with_the_known_ones(app):
    for fields, reason in [
        ({"domain": "evil.example"}, "domains: localhost, go.example, xn--"),
        ({"domain": "\ud800"}, "domain"),
        ({"code": "menu@evil.example"}, "not among"),
        ({"code": "menu@evil@go.example"}, "not among"),
        ({"code": "menu@go.example", "domain": "localhost"}, "another domain"),
        ({"code": "api@go.example"}, "reserved"),
        ({"code": "@go.example"}, "empty"),
        ({"code": "menu@"}, "cannot contain '@'"),
    ]:
        with pytest.raises(InvalidInput, match=reason):
            shorten(app, **fields)
    assert listed(app) == []


@pytest.mark.parametrize("codes", ["base57", "hash", "shortest"])
def test_each_domain_generates_and_reuses_on_its_own(open_app, codes):
    app = open_app(domains=DOMAINS, codes=codes)
    items = [{"url": URL, "domain": domain} for domain in ("go.example", None, "go.example")]
    go, home, again = app.shortener.shorten_all(OWNER, items)
    assert go.link.code == f"{home.link.code}@go.example" == again.link.code
    assert (go.reused, home.reused, again.reused) == (False, False, True)
    assert shorten(app, domain="go.example", reuse=False).code != go.link.code


def test_a_freed_key_stays_on_its_domain(open_app, clock):
    app = open_app(domains=DOMAINS, codes="shortest", code_length=1)
    app.links.delete(OWNER, shorten(app, domain="go.example").code)
    clock.now += 60
    assert shorten(app).code == "a"
    assert shorten(app, domain="go.example").code == "a@go.example"


def test_a_loop_through_several_domains_is_refused(app):
    shorten(app, "go.example/b", code="a")
    shorten(app, f"{SITE}/b", code="c@go.example")
    for url in (f"{SITE}/a", "https://go.example/B.", f"{SITE}/b@go.example"):
        with pytest.raises(InvalidInput, match="loop"):
            shorten(app, url, code="b@go.example")
    with pytest.raises(InvalidInput, match="loop"):
        update(app, "c@go.example", url="go.example/c")


def test_a_mistyped_code_suggests_links_of_its_domain(app, clock):
    code = shorten(app, domain="go.example", public=True).code
    typed = next(one for one in readable.ALPHABET if one != code[0]) + code[1:]
    assert app.lookup.suggestions(typed, clock()) == [code]
    assert app.lookup.suggestions(typed.partition("@")[0], clock()) == []


def test_links_outlast_a_change_of_base_url_and_of_domains(app, open_app):
    shorten(app, code="menu"), shorten(app, code="menu@go.example")
    links = open_app(base_url="https://new.example").links.every(ADMIN)
    assert [one.short_url for one in links] == [
        "https://go.example/menu",
        "https://new.example/menu",
    ]


def test_the_box_takes_a_chosen_or_a_typed_domain(app):
    def made(text, domain):
        return app.box.run(ADMIN, text, domain=domain).code

    assert made(f"{URL} /as a", "go.example") == "a@go.example"
    assert made(f"{URL} /as b@go.example", "localhost") == "b@go.example"
    assert made(f"{URL} /as c@localhost", "go.example") == "c"
    assert made("go.example/a+", "localhost") == "a@go.example"


@pytest.mark.parametrize(
    ("values", "reason"),
    [
        ({"domains": "go.example/s"}, "with no path"),
        ({"domains": "*.example"}, "not a domain"),
        ({"domains": "go.example, http://GO.example.:81"}, "twice"),
        ({"domains": "localhost"}, "base_url"),
        ({"domains": '[{"url": "go.example"'}, "valid JSON"),
        ({"domains": [f"{n}.example" for n in range(101)]}, "at most 100"),
        ({"domains": [{"url": "go.example", "root_url": "javascript:1"}]}, "never allowed"),
        ({"domains": [{"url": "go.example", "root": URL}]}, "Unknown setting"),
        ({"domains": [{"url": "go.example", "root_url": "go.example"}]}, "could loop"),
        ({"domains": "go.example", "not_found_url": "go.example/404"}, "could loop"),
        ({"root_url": SITE}, "could loop"),
    ],
)
def test_domains_that_cannot_work_are_refused_at_the_start(values, reason):
    with pytest.raises(InvalidInput, match=reason):
        Settings.parse(values)
