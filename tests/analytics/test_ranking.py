import random
from collections import Counter

import pytest

from linklet.base.errors import InvalidInput
from linklet.base.times import DAY, HOUR
from tests.support.cast import OUTSIDER, OWNER, shorten, update
from tests.support.waiting import NOON
from tests.visits.traffic import CRAWLER, count, crowd, hit, link_stats

HALF_LIVES = {"day": DAY, "week": 7 * DAY, "month": 30 * DAY, "year": 365 * DAY}


def make(app, code="menu", public=True, **fields):
    return app.store.links.find(shorten(app, code=code, public=public, **fields).code)


def links(app, window="day", limit=100):
    return {one.code: one.score for one in app.ranking.links(window, limit)}


def tags(app, window="day", limit=100):
    return {one.name: one.score for one in app.ranking.tags(window, limit)}


@pytest.mark.parametrize("years", [0, 20])
def test_the_ranking_agrees_with_a_direct_sum_of_faded_weights(app, clock, years):
    rng = random.Random(years)
    made = [make(app, f"link{n}", tags=rng.sample("abcdef", 2)) for n in range(25)]
    firsts = {}
    for day in sorted([*range(0, 300, 10), *range(years * 365 + 300, years * 365 + 315)]):
        favourites = rng.sample(made, 6)
        times = sorted(rng.sample(range(DAY), 200))
        hits = []
        for at in (int(NOON) + 12 * HOUR + day * DAY + second for second in times):
            link, who, chance = rng.choice(favourites), rng.randrange(15), rng.random()
            if chance < 0.01:
                app.counting.count_shares([link], (OWNER, OUTSIDER)[who % 2], at)
                firsts.setdefault((link, day, who % 2, 3), at)
            elif chance < 0.2:
                hits.append(hit(link, at, who + 100, agent=CRAWLER))
            else:
                hits.append(hit(link, at, who))
                firsts.setdefault((link, day, who, 1), at)
        count(app, hits[:80])
        count(app, hits[80:])
    clock.now = at + HOUR

    orders = set()
    for window, half_life in HALF_LIVES.items():
        by_link, by_tag = Counter(), Counter()
        for (link, _, _, weight), at in firsts.items():
            faded = weight * 0.5 ** ((clock.now - at) / half_life)
            by_link[link.code] += faded
            by_tag.update(dict.fromkeys(link.tags, faded))
        for found, direct in ((links(app, window), by_link), (tags(app, window), by_tag)):
            assert found == pytest.approx(direct, rel=1e-8, abs=1e-300)
            assert [direct[name] for name in found] == sorted(direct.values(), reverse=True)
        assert list(links(app, window, 3)) == [code for code, _ in by_link.most_common(3)]
        orders.add(tuple(links(app, window)))
    assert len(orders) > 2


def test_twenty_idle_years_leave_the_order_as_it_was(app, clock):
    for size in (2, 3, 1):
        count(app, crowd(make(app, f"link{size}"), size))
    clock.now += 20 * 365 * DAY
    for window in HALF_LIVES:
        assert list(links(app, window)) == ["link3", "link2", "link1"]
    assert links(app, "year")["link3"] == pytest.approx(3 / 2**20)


def test_a_visitor_scores_once_for_each_kind_link_and_day_of_the_site(open_app, clock):
    app = open_app(timezone="Asia/Tokyo")
    menu, shop = make(app, tags=["food"]), make(app, "shop", tags=["food"])
    for _ in range(2):
        count(app, [hit(menu), hit(menu), hit(shop)])
        app.counting.count_shares([menu], OWNER, NOON)
    assert links(app) == pytest.approx({"menu": 4, "shop": 1})
    assert tags(app) == pytest.approx({"food": 5})
    app.counting.count_shares([menu], OUTSIDER, NOON)
    assert links(app)["menu"] == pytest.approx(7)
    clock.now = midnight = NOON + 3 * HOUR
    count(app, [hit(shop, midnight - 1), hit(shop, midnight)])
    assert links(app)["shop"] == pytest.approx(1 + 0.5 ** (3 / 24))


def test_bots_never_score(app):
    link = make(app, tags=["food"])
    prefetch = hit(link)
    prefetch.is_automatic = True
    count(app, [prefetch, hit(link, agent=CRAWLER), hit(link, agent="")])
    assert links(app) == tags(app) == {}
    count(app, [hit(link)])
    assert links(app) == pytest.approx({"menu": 1})


def test_shortening_a_url_again_is_a_share(app):
    code = shorten(app).code
    assert [shorten(app).shares for _ in range(2)] == [1, 2]
    stats = link_stats(app, code)
    assert (stats.shares, stats.series[0].shares, stats.visits, stats.visitors) == (2, 2, 0, 0)
    update(app, code, public=True)
    assert links(app) == pytest.approx({code: 3})


def test_only_live_public_links_and_their_tags_are_ranked(app, clock):
    count(app, crowd(make(app, "unlisted", public=False, tags=["unlisted", "shown"]), 9))
    for code in ("expired", "deleted", "withdrawn"):
        count(app, crowd(make(app, code, tags=[code], ttl=60 if code == "expired" else None), 5))
    count(app, [hit(make(app, "shown", tags=["Shown"]))])
    assert len(links(app)) == len(tags(app)) == 4
    assert tags(app)["Shown"] == pytest.approx(1)
    app.links.delete(OWNER, "deleted")
    update(app, "withdrawn", public=False)
    clock.now += 60
    for window in HALF_LIVES:
        for limit in (1, 100):
            assert [*links(app, window, limit), *tags(app, window, limit)] == ["shown", "Shown"]


def test_a_link_that_is_made_public_enters_at_its_true_place(app):
    count(app, crowd(make(app, public=False), 3) + crowd(make(app, "shop"), 2))
    update(app, "menu", public=True)
    assert list(links(app)) == ["menu", "shop"]


def test_the_trend_follows_the_last_days(app, clock):
    last_days = {"up": 60, "steady": 10, "down": 0}
    hits = []
    for name, size in last_days.items():
        link = make(app, name, tags=[name])
        for day in range(30):
            hits += crowd(link, size if day >= 28 else 10, NOON + day * DAY)
    count(app, hits)
    clock.now = NOON + 29.5 * DAY
    expected = {name: name for name in last_days}
    assert {one.code: one.trend for one in app.ranking.links("week", 3)} == expected
    assert {one.name: one.trend for one in app.ranking.tags("week", 3)} == expected
    assert {name: link_stats(app, name).trend for name in last_days} == expected


@pytest.mark.parametrize(
    ("window", "limit", "field"),
    [("hour", 1, "window"), ("day", 0, "limit"), ("day", -1, "limit"), ("day", 101, "limit")],
)
def test_a_bad_window_or_limit_is_named(app, window, limit, field):
    for ranked in (links, tags):
        with pytest.raises(InvalidInput, match=field):
            ranked(app, window, limit)
