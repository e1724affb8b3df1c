"""A clock that runs far ahead and is corrected leaves the stats as a right clock would."""

from contextlib import closing, suppress
from itertools import count as steps

import pytest

from linklet.analytics.stats_table import stats_csv
from linklet.base.errors import StoreError
from linklet.base.times import DAY, HOUR
from linklet.models.account import FIRST_ADMIN
from linklet.models.popularity import WINDOWS
from tests.support.cast import OWNER, shorten
from tests.support.waiting import NOON
from tests.visits.conftest import Worker
from tests.visits.test_counting import Crash, Writes, crash
from tests.visits.traffic import count, crowd, group_stats, hit, link_stats

JUMP = 400 * DAY


def make(app, code):
    return app.store.links.find(shorten(app, code=code, tags=[code], public=True).code)


def scores(app):
    """Of each link and each tag, in each window."""
    return {
        (kind, window, getattr(one, "code", None) or one.name): one.score
        for window in WINDOWS
        for kind, rank in (("link", app.ranking.links), ("tag", app.ranking.tags))
        for one in rank(window, 100)
    }


def same_scores(app, first, second):
    found = scores(app)
    firsts, seconds = ([found[key] for key in found if key[2] == one] for one in (first, second))
    return len(firsts) == 8 and firsts == pytest.approx(seconds, rel=1e-4)


@pytest.fixture
def twins(app, clock):
    """Two links with the same two weeks of visits."""
    clock.now -= 13 * DAY
    links = make(app, "jumped"), make(app, "steady")
    clock.now = NOON
    for day in range(-13, 1):
        count(app, [one for link in links for one in crowd(link, 3, NOON + day * DAY)])
    return links


def visit_ahead(app, clock, link):
    clock.now += JUMP
    count(app, [hit(link, clock.now, "early")])
    app.aggregator.drain()
    clock.now -= JUMP


def test_a_link_visited_in_a_jump_ranks_as_if_that_were_now(app, open_app, clock, twins):
    jumped, steady = twins
    count(app, crowd(make(app, "busy"), 90))
    visit_ahead(open_app(), clock, jumped)
    count(app, [hit(steady, NOON, "early")])
    open_app().aggregator.drain()
    assert same_scores(app, "jumped", "steady")
    for stats in (group_stats(app), group_stats(app, None, OWNER)):
        assert stats.leaders[0].code == "busy"
    shown = [app.links.get(OWNER, code) for code in ("jumped", "steady")]
    assert [(link.visits, link.trend) for link in shown] == [(43, "up")] * 2
    assert shown[0].recent == [3] * 14


def test_a_running_process_notices_the_correction_with_no_visit(app, clock, twins):
    visit_ahead(app, clock, twins[0])
    app.aggregator.drain()
    assert max(scores(app).values()) < 50


def test_a_tag_that_was_scored_afresh_in_the_jump_is_corrected_too(app, clock, twins):
    visit_ahead(app, clock, twins[0])
    app.ranking.rescore_tag("jumped")
    count(app, [hit(twins[1], NOON, "early")])
    app.aggregator.drain()
    assert same_scores(app, "jumped", "steady")


def test_leaders_that_were_pushed_out_in_the_jump_come_back(app, clock, twins):
    links = [make(app, f"link{n}") for n in range(20)]
    clock.now += JUMP
    count(app, [hit(link, clock.now) for link in links])
    clock.now = NOON
    app.aggregator.drain()
    assert {one.code for one in group_stats(app).leaders[:2]} == {"jumped", "steady"}


def test_a_correction_that_is_cut_short_is_finished(app, open_app, clock, twins, monkeypatch):
    visit_ahead(app, clock, twins[0])
    count(app, [hit(twins[1], NOON, "early")])
    writes = Writes(app, monkeypatch)
    for step in steps():
        writes.before(step, crash)
        with suppress(Crash):
            app.counting.undo_clock_jump()
        if not writes.happened():
            break
    assert step > 2
    assert same_scores(app, "jumped", "steady")


def test_visits_from_the_jump_stay_in_the_totals_and_visitors_are_remembered(app, clock, twins):
    clock.now += JUMP
    with closing(Worker(app)) as worker:
        worker.visit("jumped", times=2)
    clock.now = NOON + HOUR
    app.aggregator.drain()
    count(app, crowd(twins[0], 3, clock.now))
    stats = link_stats(app, "jumped")
    assert (stats.visits, stats.series[-1].visits, stats.series[-1].visitors) == (47, 6, 3)
    assert "undated,,2," in "".join(stats_csv(stats))
    assert [one.visits for one in group_stats(app).links.items] == [47, 42]
    assert max(scores(app).values()) < 50


@pytest.mark.parametrize("days", [5, 400])
def test_a_clock_that_is_wrongly_behind_changes_no_score(app, clock, twins, days):
    before = scores(app)
    clock.now -= days * DAY
    app.aggregator.drain()
    clock.now = NOON
    app.aggregator.drain()
    assert scores(app) == before


def test_a_key_admitted_under_a_clock_that_ran_ahead_is_not_remembered_until_then(app, clock):
    def down():
        raise StoreError("The store is down.")

    key = app.authenticator.create_key(FIRST_ADMIN, "monitor")
    clock.now += JUMP
    app.monitor.admit(key, lambda: FIRST_ADMIN)
    clock.now = NOON + 2 * DAY
    with pytest.raises(StoreError):
        app.monitor.admit(key, down)
