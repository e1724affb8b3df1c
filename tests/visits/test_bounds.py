"""Whatever visitors send, what is stored for a link or the site stays small."""

from linklet.base.times import DAY, HOUR
from linklet.models.visit_totals import NOT_FOUND, SITE
from linklet.visits import dimensions
from linklet.visits.days import MAX_NAMES
from linklet.visits.hit import MISSED, Hit
from tests.store.records import add
from tests.support.waiting import NOON
from tests.visits.traffic import count, crowd, group_stats, hit, link_stats, named, visitor_hash


def strangers(link, numbers, at=NOON):
    return [
        hit(link, at, referrer=f"{visitor_hash(n):x}.example", source=f"{visitor_hash(-n):x}")
        for n in numbers
    ]


def stored_bytes(app, stats_key):
    place = stats_key, int(NOON // DAY)
    rollup = app.store.rollups.rollups_at([place])[place]
    totals = app.store.visit_totals.get([stats_key], with_pending=True)[stats_key]
    return len(rollup.summary) + len(rollup.detail) + len(totals.pending)


def test_the_tail_of_referrers_and_sources_becomes_other(app):
    link = add(app.store)
    for start in range(0, 10_000, 1000):
        regulars = crowd(link, 5, referrer="t.co", source="poster")
        count(app, strangers(link, range(start, start + 1000)) + regulars)
    assert max(stored_bytes(app, link.id), stored_bytes(app, SITE)) < 12_000
    for stats in (link_stats(app), group_stats(app), link_stats(app, start="2026-12-25T11:00")):
        assert stats.visits == 10_050
        for slices, regular in ((stats.referrers, "t.co"), (stats.sources, "poster")):
            assert len(slices) == MAX_NAMES + 1
            assert (slices[0].name, slices[0].visits, slices[-1].name) == (regular, 50, "other")
            assert sum(named(slices).values()) == 10_050


def test_the_tail_of_browsers_becomes_other(app):
    link = add(app.store)
    count(app, [hit(link, agent=f"App{n}/1.0 CFNetwork/1 Darwin/24.0.0") for n in range(600)])
    browsers = named(link_stats(app).browsers)
    assert (len(browsers), browsers["other"]) == (MAX_NAMES + 1, 600 - MAX_NAMES)


def test_a_referrer_that_takes_off_late_in_a_crowded_day_is_named(app):
    link = add(app.store)
    count(app, strangers(link, range(400)) * 20)
    for n in range(1, 6):
        at = NOON + n * HOUR
        count(app, strangers(link, range(400), at) + crowd(link, 15, at, referrer="t.co"))
        count(app, crowd(link, 100, at))
    assert named(link_stats(app).referrers)["t.co"] == 75


def test_a_long_range_of_ever_new_referrers_still_adds_up(app, clock):
    link = add(app.store)
    for day in range(45):
        clock.now = NOON + day * DAY
        visits = strangers(link, range(260 * day, 260 * (day + 1)), clock.now)
        count(app, visits + crowd(link, 2, clock.now, referrer="t.co"))
    referrers = named(link_stats(app).referrers)
    assert (len(referrers), referrers["t.co"]) == (MAX_NAMES + 1, 90)
    assert sum(referrers.values()) == 45 * 262


def test_only_so_many_dimension_values_are_remembered(app, clock, monkeypatch):
    monkeypatch.setattr(dimensions, "_REMEMBERED", 100)
    saver = dimensions.DimensionValues(app.store.rollups, clock)
    for start in range(0, 500, 50):
        saver.save({n.to_bytes(6): ("text",) for n in range(start, start + 50)}, int(NOON))
        assert len(saver._saved) <= 150
    assert len(app.store.rollups.dimension_values(range(500))) == 500


def test_the_codes_most_asked_for_outlast_any_number_of_others(app):
    for start in range(0, 20_000, 2000):
        codes = [*(f"x{n}" for n in range(start, start + 2000)), *["mneu"] * 50, *["shop"] * 20]
        count(app, [Hit(MISSED, int(NOON), False, "", source=code) for code in codes])
    count(app, [Hit(MISSED, int(NOON), False, "", source=f"y{n}") for n in range(400)])
    assert len(app.store.visit_totals.get([NOT_FOUND], with_pending=True)[NOT_FOUND].pending) < 5000
    stats = group_stats(app)
    first, second, *rest = stats.not_found
    assert (first.code, second.code, len(rest)) == ("mneu", "shop", 18)
    assert 450 < first.requests <= 500
    assert (stats.visits, stats.bots) == (0, 0)


def test_visitors_and_daily_counts_of_past_days_are_let_go(app):
    link = add(app.store)
    for day in range(25):
        count(app, crowd(link, 600, NOON + day * DAY))
    totals = app.store.visit_totals.get([link.id], with_pending=True)[link.id]
    assert len(totals.recent) == 21
    assert len(totals.pending) < 3 * 600 * 4
