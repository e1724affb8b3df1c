import threading
import time
from itertools import pairwise

import pytest

from linklet.base.errors import Conflict, InvalidInput, NotFound
from linklet.base.times import DAY, HOUR
from linklet.fetching import checker, prober
from linklet.fetching.checker_lock import HOLD_SECONDS, CheckerLock
from linklet.models.checks import CheckRun
from tests.store.threads import at_once
from tests.support.cast import ADMIN, OUTSIDER, OWNER, SITE, listed, shorten, update
from tests.support.destination import FETCHING, Destination
from tests.support.waiting import eventually

once = pytest.mark.parametrize("store_address", ["sqlite"], indirect=True)


@pytest.fixture(autouse=True)
def no_gap(monkeypatch):
    monkeypatch.setattr(prober, "GAP_SECONDS", 0)


@pytest.fixture
def mock():
    with Destination() as destination:
        yield destination


@pytest.fixture
def app(open_app):
    return open_app(**FETCHING)


def check(app, *codes, **where):
    found = []
    app.checker.check(ADMIN, found.append, codes, **where)
    return {one.code: one for one in found}


def verdicts(app, *codes, **where):
    return {code: one.verdict for code, one in check(app, *codes, **where).items()}


def flag(app, code="menu"):
    return app.links.get(ADMIN, code).flag


def paths(mock):
    return [path for path, _ in mock.requests]


@once
def test_only_a_page_that_is_said_to_be_gone_is_dead_at_once(open_app, mock):
    app = open_app(**FETCHING, base_url=f"{mock.url}/s")
    statuses = {200: "alive", 404: "dead", 410: "dead", 503: "failing"}
    statuses |= dict.fromkeys((302, 401, 403, 405, 999), "unknown")
    cases = {f"s{n}": (mock.page(f"/{n}", status=n), verdict) for n, verdict in statuses.items()}
    with Destination("127.0.0.2") as private:
        cases |= {
            "moved": (mock.redirect("/moved", "/200"), "alive"),
            "lost": (mock.redirect("/lost", "/404"), "dead"),
            "silent": (f"{mock.url}/silent", "failing"),
            "circle": (mock.redirect("/circle", "/circle"), "unknown"),
            "app": (mock.redirect("/app", "tel:1"), "unknown"),
            "private": (mock.redirect("/private", private.url), "unknown"),
            "own": (mock.page("/s/s404", status=404), "unknown"),
        }
        for code, (url, _) in cases.items():
            shorten(app, url, code=code)
        found = check(app)
    assert {code: one.verdict for code, one in found.items()} == {
        code: verdict for code, (_, verdict) in cases.items()
    }
    assert ("403" in found["s403"].reason, "this site" in found["own"].reason) == (True, True)
    assert private.connections == 0
    assert set(listed(app, flagged=True)) == {"s404", "s410", "s503", "lost", "silent"}


def test_a_failure_is_death_only_after_a_day_of_them(app, mock, clock):
    shorten(app, mock.page("/"), code="menu")
    for wait, status, expected in [
        (0, 503, "failing"),
        (HOUR, 200, None),
        (DAY, 503, "failing"),
        (DAY - 1, 500, "failing"),
        (1, 503, "dead"),
        (1, 429, "dead"),
        (1, 403, None),
    ]:
        clock.now += wait
        mock.page("/", status=status)
        check(app)
        assert flag(app) == expected, (wait, status)


def test_a_flag_is_listed_for_its_owner_is_no_edit_and_goes_with_the_destination(open_app, mock):
    app = open_app(**FETCHING, split_urls=True)
    url = mock.page("/lunch", status=404)
    code = shorten(app, url).code
    shorten(app, mock.page("/flagged"), title="§flagged")
    check(app)
    assert app.links.get(OWNER, code).flag_reason == "It answered 404."
    assert listed(app, OWNER, flagged=True) == listed(app, query="lunch", flagged=True) == [code]
    assert listed(app, OUTSIDER, flagged=True) == listed(app, query="flag", flagged=True) == []
    assert (shorten(app, url).code, app.links.expand(code)) == (code, url)

    stored = app.store.links.find(code)
    check(app)
    assert app.store.links.find(code) == stored
    assert update(app, code, title="Lunch").flag == "dead"
    assert update(app, code, url=mock.url).flag is None
    assert listed(app, flagged=True) == []


@once
def test_a_steered_link_is_as_bad_as_the_worst_place_that_visitors_land_on(app, mock):
    rules = [
        {"system": "ios", "url": (gone := mock.page("/ios", status=404))},
        {"starts_at": "2100-01-01T00:00:00Z", "url": mock.page("/later")},
    ]
    split = [{"url": mock.page("/a")}, {"url": mock.page("/b", status=503)}]
    shorten(app, mock.url, code="menu", rules=rules, split=split, template=mock.url + "/{1}")
    found = check(app)["menu"]
    assert (found.verdict, found.url, gone in found.reason) == ("dead", gone, True)
    assert sorted(paths(mock)) == ["/a", "/b", "/ios"]
    assert update(app, "menu", rules=rules[::-1]).flag == "dead"
    assert update(app, "menu", rules=None).flag is None
    assert verdicts(app) == {"menu": "failing"}


@once
def test_a_hidden_destination_is_never_requested_and_loses_its_flag(app, mock, clock, quick_hashes):
    url = mock.page("/", status=404)
    gates = {"protected": {"password": "x"}, "limited": {"max_visits": 1}}
    gates |= {"off": {"disabled": True}, "early": {"starts_at": "2100-01-01T00:00:00Z"}}
    for code in gates:
        shorten(app, url, code=code)
    shorten(app, url, code="ended", ttl=1)
    shorten(app, "mailto:team@example.com")
    assert (len(check(app)), mock.connections) == (5, 1)
    for code, fields in gates.items():
        update(app, code, **fields)
    clock.now += 1
    assert check(app) == check(app, "limited") == {}
    assert (mock.connections, listed(app, flagged=True)) == (1, [])


@once
def test_a_link_that_changes_during_a_check_is_not_judged_by_its_past(app, mock, monkeypatch):
    monkeypatch.setattr(checker, "THREADS", 1)

    def change_both(send):
        update(app, "menu", url=mock.page("/new"))
        update(app, "later", max_visits=1)
        send(b"HTTP/1.1 404 X\r\n\r\n")

    shorten(app, mock.page("/later"), code="later")
    shorten(app, mock.raw("/old", change_both), code="menu")
    assert (check(app), flag(app), paths(mock)) == ({}, None, ["/old"])


@once
def test_a_host_gets_one_request_at_a_time_and_holds_up_no_other(open_app, mock, monkeypatch):
    monkeypatch.setattr(prober, "GAP_SECONDS", gap := 0.05)
    app, spans = open_app(fetch_pages=True, fetch_networks="127.0.0.0/24"), []

    with Destination("127.0.0.2") as other:

        def answer(send):
            start = time.monotonic()
            eventually(lambda: len(other.requests) == 2)
            spans.append((start, time.monotonic()))
            send(b"HTTP/1.1 200 X\r\n\r\n")

        for n in range(2):
            shorten(app, other.redirect(f"/{n}", mock.raw(f"/onward{n}", answer)))
            shorten(app, mock.raw(f"/{n}", answer))
        assert list(verdicts(app).values()) == ["alive"] * 4
    assert all(later[0] - earlier[1] >= gap for earlier, later in pairwise(sorted(spans)))


@once
def test_a_host_that_has_had_enough_is_left_alone(app, mock, monkeypatch):
    monkeypatch.setattr(checker, "_PAGE", 2)
    for n in range(5):
        shorten(app, mock.page(f"/{n}", status=429))
    assert (list(verdicts(app).values()), mock.connections) == (["unknown"] * 5, 1)


@once
def test_a_check_can_be_narrowed_and_says_why_it_cannot_run(app, open_app, mock):
    shorten(app, mock.page("/"), code="menu", tags=["Food"])
    shorten(app, mock.url, code="other")
    assert verdicts(app, tag="food") == verdicts(app, f"{SITE}/menu", "menu") == {"menu": "alive"}
    assert app.checker.status(ADMIN).finished_at is None
    with pytest.raises(NotFound):
        check(app, "absent")
    with pytest.raises(InvalidInput, match="not both"):
        check(app, "menu", tag="food")
    with pytest.raises(Conflict, match="fetch_pages"):
        check(open_app())


def test_of_several_nodes_one_checks_when_the_schedule_says(app, open_app, mock, clock):
    shorten(app, mock.page("/"))
    app.checker.check_if_due()
    assert mock.connections == 0
    nodes = [open_app(**FETCHING, check_interval="1d") for _ in range(2)]
    for wait, connections in ((0, 1), (DAY - 1, 1), (1, 2)):
        clock.now += wait
        at_once(4, lambda n: nodes[n % 2].checker.check_if_due())
        assert mock.connections == connections


def test_the_turn_is_kept_by_renewing_it_and_lapses_otherwise(app, clock):
    turn = CheckerLock(app.store.checks, clock)
    assert turn.take()
    assert not any(app.store.checks.advance(CheckRun(version)) for version in (1, 3))
    for _ in range(2):
        clock.now += HOLD_SECONDS - 1
        with pytest.raises(Conflict, match="Another check"):
            check(app)
        turn.renew()
    clock.now += HOLD_SECONDS
    assert not turn.is_fresh
    assert CheckerLock(app.store.checks, clock).take()
    with pytest.raises(Conflict, match="taken over"):
        turn.renew()
    turn.give_up()
    assert app.checker.status(ADMIN).state == "running"


def test_a_check_that_was_cut_short_goes_on_where_it_was(app, open_app, mock, monkeypatch):
    monkeypatch.setattr(checker, "_PAGE", 1)
    stop = threading.Event()
    for url in (mock.page("/3"), mock.raw("/2", lambda send: stop.set()), mock.page("/1")):
        shorten(app, url)
    app.checker.request(ADMIN)
    app.checker.check_if_due(stop.is_set)
    assert app.checker.status(ADMIN).state == "waiting"
    open_app(**FETCHING).checker.check_if_due()
    assert paths(mock) == ["/1", "/2", "/2", "/3"]
    assert app.checker.status(ADMIN).state == "idle"


@once
def test_a_check_that_fails_sends_none_of_its_waiting_requests(app, mock, monkeypatch):
    monkeypatch.setattr(prober, "GAP_SECONDS", 0.3)
    monkeypatch.setattr(checker, "THREADS", 1)
    for n in range(3):
        shorten(app, mock.page(f"/{n}"))

    def closed_pipe(checked):
        raise BrokenPipeError

    with pytest.raises(BrokenPipeError):
        app.checker.check(ADMIN, closed_pipe)
    assert (mock.connections, app.checker.status(ADMIN).state) == (1, "idle")
