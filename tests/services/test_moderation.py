import pytest

from linklet.core.errors import Forbidden, Gone, InvalidInput, NotFound, Unauthorized
from linklet.core.guest import guest
from tests.services.cast import (
    ADMIN,
    GUEST,
    OTHER_GUEST,
    OUTSIDER,
    OWNER,
    listed,
    say,
    shorten,
    with_members,
)


@pytest.fixture
def app(open_app):
    app = with_members(open_app(access="open", registration="open"))
    shorten(app, code="menu", public=True)
    return app


def settle(app, verdict, code="menu", comment=None):
    app.moderation.report(OTHER_GUEST, code, comment and comment.id, "spam")
    [report] = app.moderation.queue(ADMIN)
    app.moderation.decide(ADMIN, report.id, verdict)
    assert app.moderation.queue(ADMIN) == []


def test_the_queue_has_each_thing_once_oldest_first_with_one_report_a_person(app, clock):
    comment = say(app, "buy pills", user=GUEST)
    for user, about, reason in [
        (OUTSIDER, comment.id, "spam"),
        (GUEST, None, "first"),
        (GUEST, None, "second"),
        (OUTSIDER, None, ""),
    ]:
        clock.now += 1
        app.moderation.report(user, "menu", about, reason)
    first, second = app.moderation.queue(ADMIN)
    assert (first.comment.text, first.author, first.reasons) == ("buy pills", None, ["spam"])
    assert (second.comment, second.author) == (None, "owner")
    assert (second.count, second.reasons) == (2, ["second"])


def test_a_dismissed_link_stays_and_a_removed_one_goes(app):
    settle(app, "dismiss")
    assert listed(app) == ["menu"]
    settle(app, "remove", comment=say(app, "spam [pills]", user=GUEST))
    assert app.comments.page(ADMIN, "menu", 9).items == app.links.get(ADMIN, "menu").tags == []
    settle(app, "remove")
    assert listed(app) == []


def test_a_banned_guest_cannot_write_with_any_cookie_until_the_ban_is_lifted(app):
    settle(app, "ban", shorten(app, "https://spam.example/", GUEST).code)
    assert listed(app) == ["menu"]
    returning = guest("a new cookie", GUEST.client)
    for write in (
        lambda: shorten(app, user=returning),
        lambda: say(app, "hello", user=returning),
        lambda: app.moderation.report(returning, "menu", None, ""),
        lambda: app.registration.register("ana", "a long password", "", returning.client),
    ):
        with pytest.raises(Forbidden, match="banned"):
            write()
    say(app, "hello", user=OTHER_GUEST)
    [ban] = app.moderation.bans(ADMIN)
    assert ban.cause == "https://spam.example/"
    app.moderation.lift_ban(ADMIN, ban.id)
    say(app, "hello", user=returning)
    with pytest.raises(NotFound):
        app.moderation.lift_ban(ADMIN, ban.id)


def test_a_ban_disables_the_account_behind_any_name(app):
    settle(app, "ban", comment=say(app, "ana: spam", user=OUTSIDER))
    assert app.users.named("outsider").disabled
    with pytest.raises(InvalidInput, match="yourself"):
        settle(app, "ban", comment=say(app, "mine", user=ADMIN))
    assert [one.text for one in app.comments.page(ADMIN, "menu", 9).items] == ["mine"]


def test_blocking_stops_the_links_to_that_host(app):
    other = shorten(app, "https://www.example.com/other").code
    settle(app, "block")
    with pytest.raises(Gone):
        app.links.expand(other)


def test_reports_of_what_is_gone_leave_the_queue(app):
    comment = say(app, "spam", user=GUEST)
    app.moderation.report(OWNER, "menu", comment.id, "")
    app.moderation.report(OWNER, shorten(app, code="other").code, None, "")
    ids = [report.id for report in app.moderation.queue(ADMIN)]
    app.comments.delete(GUEST, "menu", comment.id)
    app.links.delete(OWNER, "other")
    assert app.moderation.queue(ADMIN) == app.store.moderation.reports(9) == []
    for case in (*ids, "1-0", "x", "9" * 30 + "-0"):
        with pytest.raises(NotFound):
            app.moderation.decide(ADMIN, case, "remove")


def test_a_private_site_takes_reports_only_from_members(app, open_app):
    with pytest.raises(Unauthorized):
        open_app().moderation.report(GUEST, "menu", None, "")
    with pytest.raises(InvalidInput, match="500 characters"):
        app.moderation.report(OUTSIDER, "menu", None, "x" * 501)
    assert app.moderation.queue(ADMIN) == []
