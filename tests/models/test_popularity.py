import pytest
from hypothesis import given
from hypothesis import strategies as st

from linklet.base.times import DAY, HOUR
from linklet.models.popularity import popularity, trend, with_events
from tests.support.waiting import NOON

NOW = int(NOON)
HALF_LIVES = {"day": DAY, "week": 7 * DAY, "month": 30 * DAY, "year": 365 * DAY}
batches = st.dictionaries(st.integers(NOW - 400 * DAY, NOW), st.integers(1, 10**6), min_size=1)


@given(st.lists(batches, min_size=1))
def test_a_score_is_the_sum_of_faded_weights_in_whatever_order_they_came(batches):
    scores = ()
    for weights in batches:
        scores = with_events(scores, weights)
    for window, half_life in HALF_LIVES.items():
        direct = sum(w * 0.5 ** ((NOW - at) / half_life) for b in batches for at, w in b.items())
        assert popularity(scores, window, NOW) == pytest.approx(direct, rel=1e-9, abs=0)


def test_events_decades_apart_do_not_overflow():
    later = NOW + 70 * 365 * DAY
    for first, second in ((NOW, later), (later, NOW)):
        scores = with_events(with_events((), {first: 3}), {second: 3})
        assert popularity(scores, "day", later) == pytest.approx(3)
        assert popularity(scores, "day", NOW) == 2**64


def test_no_events_are_no_popularity_and_no_trend():
    assert (popularity((), "day", NOW), trend((), NOW)) == (0, "steady")


@pytest.mark.parametrize("hours", [0, 6, 12, 23])
def test_one_visit_a_day_is_steady_at_any_hour(hours):
    scores = with_events((), {NOW - days * DAY: 1 for days in range(60)})
    assert trend(scores, NOW + hours * HOUR) == "steady"


@pytest.mark.parametrize(("days", "expected"), [(0, "up"), (10, "down"), (100, "steady")])
def test_a_burst_rises_falls_and_is_forgotten(days, expected):
    assert trend(with_events((), {NOW: 100}), NOW + days * DAY) == expected
