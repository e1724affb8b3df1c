import pytest

from linklet.base.codes import CodeKind
from linklet.base.errors import Gone, InvalidInput, NotFound
from linklet.links.lookup import Mistyped
from tests.store.records import add
from tests.support.cast import OTHER_URL, OWNER, SITE, URL, listed, shorten, update

READABLE = "345678q"


@pytest.mark.parametrize(
    "typed", ["menu", "menu/", "menu.", "menu)", "Menu", "menu?fbclid=x", "MENU).", "menu%E2%80%9D"]
)
def test_a_retyped_short_url_finds_its_link(app, typed):
    shorten(app, code="menu")
    assert app.links.expand(f"{SITE}/{typed}") == URL


@pytest.mark.parametrize(
    ("code", "typed"), [("café", "CAFE\u0301"), ("❤\ufe0f", "❤"), ("setup.py", "setup.py.")]
)
def test_a_code_is_found_however_a_keyboard_spells_it(app, code, typed):
    shorten(app, code=code)
    assert app.links.expand(typed) == URL


def test_nothing_else_is_forgiven(app):
    shorten(app, code="menu")
    others = ["", "men", "menus", ".menu", "menu/x", "menu\0", "\ud800", "m" * 9999]
    for typed in [*others, "https://example.org/menu"]:
        with pytest.raises(NotFound, match="There is no link"):
            app.links.expand(typed)


def test_case_is_ignored_for_readable_codes_but_not_for_dense_ones(app):
    add(app.store, READABLE, kind=CodeKind.READABLE, url=URL)
    add(app.store, "aB", kind=CodeKind.DENSE, url=URL)
    assert app.links.expand(READABLE.upper()) == app.links.expand("aB.") == URL
    with pytest.raises(NotFound):
        app.links.expand("ab")


def test_an_exact_match_beats_punctuation_which_beats_case(app):
    add(app.store, "ab.", kind=CodeKind.DENSE, url="https://example.com/exact")
    add(app.store, "ab", kind=CodeKind.DENSE, url="https://example.com/trimmed")
    add(app.store, "AB", url="https://example.com/folded")
    found = [app.links.expand(typed).rpartition("/")[2] for typed in ("ab.", "ab)", "aB)")]
    assert found == ["exact", "trimmed", "folded"]


def test_a_deleted_link_is_gone_in_every_spelling(app):
    shorten(app, code="menu")
    app.links.delete(OWNER, "menu")
    for typed in ("menu", "Menu", "menu."):
        with pytest.raises(Gone, match="'menu' was deleted"):
            app.links.expand(typed)


def test_a_failed_check_is_called_mistyped_but_an_unknown_valid_code_is_not(app):
    with pytest.raises(Mistyped, match="mistyped"):
        app.links.expand("435678q.")
    with pytest.raises(NotFound, match="There is no link"):
        app.links.expand(READABLE)


@pytest.mark.parametrize("typo", ["435678q", "345O78q", "345678p)"])
def test_only_live_public_links_are_suggested(app, clock, typo):
    add(app.store, READABLE, kind=CodeKind.READABLE, owner=OWNER.id)
    assert app.lookup.suggestions(typo, clock.now) == []
    update(app, READABLE, public=True, ttl=60)
    assert app.lookup.suggestions(typo, clock.now) == [READABLE]
    assert app.lookup.suggestions(typo, clock.now + 60) == []


@pytest.mark.parametrize(
    "url",
    [f"{SITE}/{path}" for path in ("menu", "MENU", "menu/", "menu.?x#y", "%6Denu")]
    + ["https://localhost:8000/menu", "http://localhost.:8000/menu"],
)
def test_a_link_to_itself_is_refused_in_any_spelling(app, url):
    with pytest.raises(InvalidInput, match="would loop"):
        shorten(app, url, code="menu")
    assert listed(app) == []


def test_a_loop_through_other_links_is_refused(app):
    shorten(app, f"{SITE}/b", code="a")
    shorten(app, f"{SITE}/C.", code="b")
    with pytest.raises(InvalidInput, match="would loop"):
        shorten(app, f"{SITE}/a", code="c")


def test_an_edit_cannot_close_a_loop(app):
    link = shorten(app)
    alias = shorten(app, link.short_url)
    for url in (link.short_url, alias.short_url):
        with pytest.raises(InvalidInput, match="would loop"):
            update(app, link.code, url=url)
    assert app.links.expand(link.code) == URL


@pytest.mark.parametrize("url", [f"{SITE}/", f"{SITE}/other", "http://localhost:8001/menu"])
def test_an_address_near_the_link_is_no_loop(app, url):
    shorten(app, OTHER_URL, code="other")
    assert shorten(app, url, code="menu").url == url


def test_a_link_into_an_existing_loop_is_refused(app):
    add(app.store, "a", url=f"{SITE}/a")
    with pytest.raises(InvalidInput, match="would loop"):
        shorten(app, f"{SITE}/a")
