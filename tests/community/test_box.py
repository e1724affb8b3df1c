import pytest

from linklet.base.errors import Forbidden, InvalidInput, Unauthorized
from tests.support.cast import GUEST, OWNER, listed, shorten, with_members


@pytest.fixture
def app(open_app):
    return with_members(open_app(access="open"))


def test_a_url_is_shortened_and_the_rest_is_its_first_comment(app):
    result = app.box.run(GUEST, "example.com/a ana: worth reading [python, web]")
    assert (result.link.url, result.link.public) == ("https://example.com/a", True)
    assert result.link.tags == result.comment.tags == ["python", "web"]
    assert app.comments.page(GUEST, result.code, 9).items == [result.comment]
    assert (result.comment.name, result.comment.text) == ("ana", "worth reading")

    again = app.box.run(OWNER, "example.com/a me too")
    assert (again.code, again.reused) == (result.code, True)
    assert len(app.comments.page(GUEST, result.code, 9).items) == 2


def test_options_pick_the_code_the_life_and_who_may_find_it(app, open_app):
    link = app.box.run(OWNER, "example.com /as menu /ttl 7d /unlisted").link
    assert (link.code, link.ttl, link.public) == ("menu", 7 * 86400, False)
    private = open_app()
    assert not private.box.run(OWNER, "example.com").link.public
    assert private.box.run(OWNER, "example.com /public").link.public


def test_no_link_is_made_when_its_comment_would_be_refused(app, open_app):
    with pytest.raises(Forbidden, match="belongs to an account"):
        app.box.run(GUEST, "example.com owner: hello")
    with pytest.raises(Unauthorized, match="Only members"):
        open_app(access="open", comments="members").box.run(GUEST, "example.com hello")
    assert listed(app) == []


def test_with_comments_off_tags_go_straight_on_the_link(open_app):
    result = open_app(comments="off").box.run(OWNER, "example.com [web]")
    assert (result.link.tags, result.comment) == (["web"], None)


def test_other_lines_open_search_or_explain(app):
    shorten(app, code="menu", title="Lunch", tags=["food"], public=True)
    assert app.box.run(GUEST, "http://localhost:8000/menu").panel.details.title == "Lunch"
    assert app.box.run(GUEST, "/MENU").code == "menu"
    for text in ("#FOOD", "lun"):
        assert [link.code for link in app.box.run(GUEST, text).links.items] == ["menu"]
    assert "#python" in app.box.run(GUEST, "?").syntax


@pytest.mark.parametrize("store_address", ["sqlite"], indirect=True)
def test_the_hint_says_what_enter_will_do_and_does_nothing(app):
    hints = {
        ("example.com", ""): "Shorten to a public link. Anyone on the internet will see it listed.",
        ("example.com /as a /ttl 7d /unlisted", ""): (
            "Shorten to an unlisted link named /a that lasts 7d."
        ),
        ("example.com ana: good [web]", ""): (
            "Shorten to a public link, and comment as owner with #web. "
            "Anyone on the internet will see it listed."
        ),
        ("#web", ""): "Open the tag #web.",
        ("/menu", ""): "Open the panel of /menu.",
        ("two words", ""): "Search for 'two words'.",
        ("?", "menu"): "Show what the box understands.",
        ("good", "menu"): "Comment as owner.",
        ("anonymous: [a, b]", "menu"): "Add #a #b anonymously.",
    }
    assert {line: app.box.hint(OWNER, *line).hint for line in hints} == hints
    assert listed(app) == []


@pytest.mark.parametrize("text", ["node.js", "index.html", "vue.js tutorial"])
def test_a_name_with_a_dot_is_searched_for(app, text):
    assert app.box.run(OWNER, text).query == text


@pytest.mark.parametrize("text", ["wiki.corp", "example.io", "node.js/docs", "http://node.js"])
def test_a_host_is_shortened(app, text):
    assert app.box.run(OWNER, text).link


def test_a_url_with_a_space_is_never_cut(app):
    for text in ("https://example.com/my file.pdf", "example.com/a b c.docx?x=1 /as doc"):
        with pytest.raises(InvalidInput, match="part of the URL"):
            app.box.run(OWNER, text)
    made = app.box.run(OWNER, '"https://example.com/my file.pdf" as in notes.txt')
    assert (made.link.url, made.comment.text) == (
        "https://example.com/my%20file.pdf",
        "as in notes.txt",
    )
    assert app.box.run(OWNER, "example.com/a.pdf like b.pdf").comment.text == "like b.pdf"


def test_a_placeholder_makes_a_template(app):
    link = app.box.run(OWNER, "https://example.com/issues/{1} /as bug /ttl never").link
    assert (link.url, link.template) == (
        "https://example.com/issues/",
        "https://example.com/issues/{1}",
    )
