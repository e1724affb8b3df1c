import random

import pytest

from linklet.core.catalog import PageNumber, Selection
from linklet.core.errors import InvalidInput, NotFound
from linklet.core.times import DAY
from linklet.services.visit_log import VisitQuery
from tests.services.cast import ADMIN, OUTSIDER, OWNER, shorten
from tests.support.waiting import NOON
from tests.visits.traffic import CRAWLER, count, crowd, group_stats, hit, link_stats, singles


def link(app, code, **fields):
    shorten(app, code=code, **fields)
    return app.store.links.find(code)


def read(app, page=(), user=ADMIN, **query):
    found = app.visit_log.of_links(user, Selection(), VisitQuery(page=PageNumber(*page), **query))
    return [(visit.at.timestamp(), code, visit.bot) for code, visit in found.items], found.total


def test_pages_hold_each_visit_of_several_links_once_and_latest_first(app):
    busy, quiet, rng = link(app, "busy"), link(app, "quiet", user=OUTSIDER), random.Random(1)
    made = []
    # The busy link ends with some visits rolled up and some in its journal, on the same days.
    for one, size in ((busy, 600), (quiet, 40), (busy, 100)):
        visits = [(NOON - rng.randrange(300) * 701, rng.random() < 0.2) for _ in range(size)]
        count(app, [hit(one, at, **{"agent": CRAWLER} if bot else {}) for at, bot in visits])
        made += [(at, one.code, bot) for at, bot in visits]
    shorten(app, "example.com/shared")
    shorten(app, "example.com/shared")

    whole, total = read(app)
    assert (sorted(whole), total) == (sorted(made), 740)
    assert [one[0] for one in whole] == sorted((one[0] for one in made), reverse=True)
    assert [one for n in range(1, 9) for one in read(app, (n, 111))[0]] == whole
    start, end = whole[500][0], whole[100][0]
    people = [one for one in whole if start <= one[0] < end and not one[2]]
    assert read(app, start=start, end=end, with_bots=False) == (people, len(people))
    assert read(app, start=end, end=start - DAY) == ([], 0)
    assert read(app, user=OUTSIDER)[0] == [one for one in whole if one[1] == "quiet"]


def test_visits_that_are_rolled_up_during_a_read_come_once(app, monkeypatch):
    menu, history = link(app, "menu"), app.store.history
    count(app, crowd(menu, 600, NOON - 9))
    count(app, crowd(menu, 10, NOON - 5))
    packs_in = history.packs_in

    def late(*arguments):
        count(app, crowd(menu, 600))
        return packs_in(*arguments)

    monkeypatch.setattr(history, "packs_in", late)
    assert read(app, end=NOON)[1] == 610


def test_too_many_visits_are_refused_and_old_ones_are_not_listed(app, clock, monkeypatch):
    menu = link(app, "menu")
    count(app, crowd(menu, 600, NOON - DAY))
    count(app, crowd(menu, 3))
    monkeypatch.setattr("linklet.visits.merged.MAX_SCANNED_VISITS", 599)
    with pytest.raises(InvalidInput, match=r"at most 599.*fewer days"):
        read(app, (1, 10))
    assert read(app, start=NOON - 60)[1] == 3
    clock.now += 90 * DAY
    assert read(app) == ([], 0)


def test_deleted_visits_leave_the_link_and_its_ranking_but_not_the_site(app):
    menu, other = link(app, "menu", public=True), link(app, "other")
    count(app, crowd(menu, 600, NOON - DAY) + crowd(other, 600))
    count(app, crowd(menu, 2, agent=CRAWLER))
    with pytest.raises(NotFound):
        app.visit_log.delete(OUTSIDER, "menu")
    assert [app.visit_log.delete(OWNER, "menu") for _ in range(2)] == [602, 0]
    stats = link_stats(app)
    assert (stats.visits, stats.bots, stats.browsers, singles(app)) == (0, 0, [], [])
    assert app.ranking.links("week", 10) == []
    assert (len(singles(app, "other")), group_stats(app).visits) == (600, 1200)

    count(app, crowd(menu, 520))
    count(app, crowd(menu, 1))
    assert link_stats(app).visits == len(singles(app)) == read(app)[1] - 600 == 521
    assert [one.code for one in app.ranking.links("week", 10)] == ["menu"]
