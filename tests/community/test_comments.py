from concurrent.futures import ThreadPoolExecutor

import pytest

from linklet.base.errors import Forbidden, Gone, InvalidInput, NotFound, Unauthorized
from linklet.community.box_syntax import Remark
from linklet.models.account import guest
from tests.support.cast import (
    ADMIN,
    GUEST,
    OTHER_GUEST,
    OUTSIDER,
    OWNER,
    listed,
    say,
    shorten,
    update,
    with_members,
)


@pytest.fixture
def app(open_app):
    app = with_members(open_app(access="open", rate_limits="off"))
    shorten(app, code="menu", tags=["Food"], public=True)
    return app


def texts(app, user=GUEST):
    return [comment.text for comment in app.comments.page(user, "menu", 50).items]


def tags(app):
    return app.links.get(OWNER, "menu").tags


def test_only_an_accounts_own_name_is_marked(app):
    lines = {
        (GUEST, "hello"): (None, False),
        (GUEST, "ana: hello"): ("ana", False),
        (OUTSIDER, "hello"): ("outsider", True),
        (OUTSIDER, "OUTSIDER: hello"): ("outsider", True),
        (OUTSIDER, "ana: hello"): ("outsider", True),
        (OUTSIDER, "Anonymous: hello"): (None, False),
    }
    for (user, text), signature in lines.items():
        comment = say(app, text, user=user)
        assert (comment.name, comment.registered) == signature


def test_a_registered_name_cannot_be_borrowed_in_any_spelling(app):
    for name in ("owner", "Owner", "ｏｗｎｅｒ"):
        with pytest.raises(Forbidden, match="belongs to an account"):
            say(app, f"{name}: hello", user=GUEST)
    with pytest.raises(InvalidInput, match="cannot mix"):
        say(app, "оwner: hello", user=GUEST)
    assert texts(app) == []


def test_a_name_that_is_registered_later_does_not_mark_earlier_comments(app):
    say(app, "ana: hello", user=GUEST)
    app.users.add("ana")
    assert not app.comments.page(GUEST, "menu", 1).items[0].registered


@pytest.mark.parametrize("author", [GUEST, OUTSIDER], ids=["guest", "member"])
def test_only_the_author_the_owner_or_an_admin_deletes(app, author):
    strangers = {GUEST, OTHER_GUEST, OUTSIDER, guest("", "client")} - {author}
    for user in (author, OWNER, ADMIN):
        comment = say(app, "ana: hello", user=author)
        for stranger in strangers:
            assert not app.comments.page(stranger, "menu", 1).items[0].can_delete
            with pytest.raises(Forbidden):
                app.comments.delete(stranger, "menu", comment.id)
        assert app.comments.page(user, "menu", 1).items[0].can_delete
        app.comments.delete(user, "menu", comment.id)
        assert texts(app) == []


def test_a_comment_is_found_only_under_its_own_link(app):
    comment = say(app, "hello", user=GUEST)
    shorten(app, code="mine", user=OUTSIDER)
    for comment_id in (comment.id, 0, -1, 10**30):
        with pytest.raises(NotFound):
            app.comments.delete(OUTSIDER, "mine", comment_id)


def test_a_tag_goes_with_the_last_comment_that_has_it(app):
    first, second = say(app, "[food, cheap, spam]", user=GUEST), say(app, "[CHEAP]", user=OUTSIDER)
    assert tags(app) == ["Food", "cheap", "spam"]
    assert [link.code for link in app.community.links(tag="spam").items] == ["menu"]
    app.comments.delete(GUEST, "menu", first.id)
    assert tags(app) == ["Food", "cheap"]
    assert app.community.links(tag="spam").items == []
    assert "spam" not in [tag.name for tag in app.ranking.tags("day", 10)]
    app.comments.delete(OWNER, "menu", second.id)
    assert tags(app) == ["Food"]


def test_the_owners_edit_leaves_a_lent_tag_lent_or_removes_it(app):
    comment = say(app, "[kept, dropped]", user=GUEST)
    update(app, "menu", tags=["KEPT", "own"])
    other = say(app, "[other]", user=GUEST)
    app.comments.delete(GUEST, "menu", other.id)
    assert tags(app) == ["KEPT", "own"]
    app.comments.delete(GUEST, "menu", comment.id)
    assert tags(app) == ["own"]


def test_parallel_comments_and_deletions_leave_exactly_the_tags_of_those_that_remain(app):
    def churn(number):
        comment = say(app, f"[shared, own{number}]", user=GUEST)
        if number >= 2:
            app.comments.delete(GUEST, "menu", comment.id)
        return comment

    with ThreadPoolExecutor(8) as pool:
        kept = list(pool.map(churn, range(16)))[:2]
        assert sorted(tags(app)) == ["Food", "own0", "own1", "shared"]
        list(pool.map(lambda comment: app.comments.delete(GUEST, "menu", comment.id), kept))
    assert tags(app) == ["Food"]


def test_a_comment_that_is_empty_or_would_overfill_the_tags_is_refused(app):
    update(app, "menu", tags=[str(number) for number in range(32)])
    for text, reason in {"ana:": "is empty", "hello [more]": "at most 32 tags"}.items():
        with pytest.raises(InvalidInput, match=reason):
            say(app, text)
    say(app, "again [7]")
    assert texts(app) == ["again"]


def test_comments_come_newest_first_a_page_at_a_time(app):
    for number in range(5):
        say(app, str(number))
    first = app.comments.page(GUEST, "menu", 3)
    second = app.comments.page(GUEST, "menu", 3, first.next_cursor)
    assert [comment.text for comment in first.items + second.items] == list("43210")
    assert second.next_cursor is None


def test_a_comment_scores_two_once_a_day_for_its_link_and_tags(app):
    for user in (GUEST, GUEST, guest("a new cookie", "client"), OUTSIDER):
        say(app, "hello [cheap]", user=user)
    assert app.ranking.links("day", 1)[0].score == pytest.approx(4)
    assert {tag.name for tag in app.ranking.tags("day", 5)} == {"Food", "cheap"}
    link = app.links.get(OWNER, "menu")
    assert (link.visits, link.shares) == (0, 0)


def test_an_unlisted_link_has_comments_only_for_its_owner(app):
    comment = say(app, "earlier", user=OUTSIDER)
    update(app, "menu", public=False)
    for user, refusal in ((GUEST, Unauthorized), (OUTSIDER, Forbidden)):
        with pytest.raises(refusal, match="unlisted"):
            texts(app, user)
        with pytest.raises(refusal, match="unlisted"):
            say(app, "hello", user=user)
    with pytest.raises(NotFound):
        app.moderation.subject(GUEST, "menu", comment.id)
    app.comments.delete(OUTSIDER, "menu", comment.id)
    assert texts(app, OWNER) == []


def test_the_setting_says_who_may_comment(app, open_app):
    with pytest.raises(Unauthorized, match="Only members"):
        say(open_app(), "hello", user=GUEST)
    with pytest.raises(Forbidden, match="switched off"):
        say(open_app(comments="off"), "hello")
    say(open_app(), "a member", user=OUTSIDER)
    say(open_app(comments="anyone"), "a guest", user=GUEST)
    assert texts(app) == ["a guest", "a member"]


def test_comments_go_with_their_link_even_one_that_is_being_written(app):
    say(app, "hello")
    link = app.links.record(OWNER, "menu")
    [stored] = app.store.comments.page(link.id, None, 5)
    app.links.delete(OWNER, "menu")
    with pytest.raises(Gone):
        app.comments.add(OWNER, link, Remark(None, "late"))
    app.trash.empty(OWNER)
    assert not app.store.comments.add(stored)
    assert app.store.comments.page(link.id, None, 5) == []


def test_a_deleted_account_takes_its_comments_and_their_tags(app):
    say(app, "ana: one [cheap]", user=OUTSIDER)
    say(app, "two", user=GUEST)
    app.deletion.delete(OUTSIDER)
    assert (texts(app), tags(app)) == (["two"], ["Food"])


@pytest.mark.parametrize("text", ["Warning: it is slow", "owner: is right"])
def test_what_a_member_writes_before_a_colon_is_text(app, text):
    comment = say(app, text, user=OUTSIDER)
    assert (comment.name, comment.registered, comment.text) == ("outsider", True, text)


def test_a_link_is_found_by_the_words_of_its_comments_while_they_last(app):
    comment = say(app, "Crème brûlée", user=GUEST)
    assert listed(app, query="brulee") == ["menu"]
    assert [link.code for link in app.community.links("creme").items] == ["menu"]
    app.comments.delete(GUEST, "menu", comment.id)
    assert listed(app, query="brulee") == []
