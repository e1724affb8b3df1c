"""An open site: guests, their limits, and the links that everyone shares."""

import io
from concurrent.futures import ThreadPoolExecutor

import pytest

from linklet.base.code_schemes import decode
from linklet.base.codes import CodeKind
from linklet.base.errors import Forbidden, NotFound, TooManyRequests, Unauthorized
from linklet.models.account import guest
from linklet.transfer.import_report import ImportOptions
from linklet.transfer.reading import Hints, open_file
from tests.support.cast import (
    ADMIN,
    GUEST,
    OTHER_GUEST,
    OTHER_URL,
    OUTSIDER,
    OWNER,
    URL,
    listed,
    say,
    shorten,
    update,
    with_members,
)


@pytest.fixture
def app(open_app):
    return with_members(open_app(access="open", rate_limits="anonymous_writes=5/5m"))


def share(app, user, **fields):
    return shorten(app, user=user, public=True, **fields).code


def test_a_guest_shortens_only_on_an_open_site_and_picks_no_code(app, open_app):
    with pytest.raises(Unauthorized, match="private"):
        shorten(open_app(), user=GUEST)
    with pytest.raises(Unauthorized, match="needs an account"):
        shorten(app, user=GUEST, code="menu")
    assert listed(app) == []
    assert app.links.expand(shorten(app, user=GUEST).code) == URL


def test_all_of_a_guests_writes_share_one_limit_across_processes(app, open_app, clock):
    other = open_app(access="open", rate_limits="anonymous_writes=5/5m")
    code = share(app, GUEST)
    app.box.run(GUEST, "example.com/both with a comment")
    say(other, "hello", code, GUEST)
    other.moderation.report(GUEST, code, None, "")
    shorten(other, user=guest("a new cookie", "client"))
    with pytest.raises(TooManyRequests) as refused:
        say(app, "one too many", code, GUEST)
    assert refused.value.retry_after == 60
    for user in (OTHER_GUEST, *[OWNER] * 6):
        say(app, "hello", code, user)
    clock.now += 60
    say(app, "later", code, GUEST)


def test_everyone_gets_the_same_plain_public_link(app):
    users = (OWNER, OUTSIDER, GUEST, OTHER_GUEST) * 2
    with ThreadPoolExecutor(8) as pool:
        [code] = set(pool.map(lambda user: share(app, user), users))
    assert app.links.get(ADMIN, code).shares == 7
    for options in ({"reuse": False}, {"title": "Mine"}, {"mode": "panel"}, {"ttl": 60}):
        assert share(app, OWNER, **options) != code


def test_an_unlisted_link_is_reused_only_for_whoever_made_it(app):
    users = (OWNER, OUTSIDER, GUEST, OTHER_GUEST)
    codes = [shorten(app, user=user).code for user in users]
    assert len({*codes, share(app, OWNER)}) == 5
    assert [shorten(app, user=user).code for user in users] == codes


@pytest.mark.parametrize("poster", [GUEST, OWNER], ids=["guest", "member"])
def test_its_first_poster_may_delete_link_it_until_someone_else_joins(app, poster):
    code = share(app, poster)
    share(app, poster)
    say(app, "my own comment", code, poster)
    for stranger in (OTHER_GUEST, OUTSIDER, guest()):
        with pytest.raises((NotFound, Unauthorized)):
            app.links.delete(stranger, code)
    app.links.delete(poster, code)

    for join in (lambda code: share(app, OUTSIDER), lambda code: say(app, "hi", code, OTHER_GUEST)):
        code = share(app, poster)
        join(code)
        assert not app.community.panel(poster, code).details.can_delete
        with pytest.raises(Forbidden, match="only an admin"):
            app.links.delete(poster, code)
        app.links.delete(ADMIN, code)


def test_only_an_admin_changes_its_destination_or_ends_it_by_an_edit(app):
    code = share(app, OWNER)
    with pytest.raises(Forbidden, match="destination"):
        update(app, code, url=OTHER_URL)
    say(app, "hello [web]", code, GUEST)
    assert share(app, OUTSIDER) == code
    for fields in ({"public": False}, {"ttl": 1}, {"public": False, "url": OTHER_URL}):
        with pytest.raises(Forbidden):
            update(app, code, **fields)
    assert update(app, code, title="A title").title == "A title"
    assert update(app, code, ADMIN, url=OTHER_URL).url == OTHER_URL


def test_unlisting_withdraws_it_and_makes_it_the_posters_own(app):
    code = share(app, OWNER)
    update(app, code, public=False)
    assert update(app, code, url=OTHER_URL).url == OTHER_URL
    assert share(app, GUEST) != code


def test_a_link_that_others_joined_goes_with_its_posters_account(app):
    joined = share(app, OWNER)
    say(app, "hello", joined, GUEST)
    app.deletion.delete(OWNER)
    assert listed(app) == []
    assert share(app, OUTSIDER) != joined


def test_where_anyone_can_register_a_members_writes_are_limited(open_app, clock):
    values = {"rate_limits": "member_writes=3/1m"}
    app = open_app(registration="open", **values)
    code = shorten(app, public=True).code
    say(app, "hello", code)
    update(app, code, title="Mine")
    rows = open_file(io.BytesIO(b"url\nhttps://a.example/\nhttps://b.example/\n"), "a.csv", Hints())
    with pytest.raises(TooManyRequests, match="from your account"):
        shorten(app, OTHER_URL)
    clock.now += 20
    report = app.importer.run(OWNER, rows, ImportOptions())
    assert (report.created, report.failed) == (1, 1)
    for _ in range(4):
        shorten(app, user=ADMIN, reuse=False)
        shorten(open_app(**values), reuse=False)


def test_a_community_gives_counted_codes_only_to_links_that_anyone_may_find(open_app, quick_hashes):
    app = open_app(preset="community")
    fields = [{"public": True}, {}, {"public": True, "password": "sesame"}, {"public": True}]
    made = app.shortener.shorten_all(OWNER, [{"url": URL, "reuse": False, **one} for one in fields])
    kinds = [one.record.kind for one in made]
    assert kinds == [CodeKind.DENSE, CodeKind.READABLE, CodeKind.READABLE, CodeKind.DENSE]
    assert decode(made[3].link.code, "base57") == decode(made[0].link.code, "base57") + 1
