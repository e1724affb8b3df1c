from itertools import pairwise

import pytest

from linklet.base.errors import InvalidInput
from linklet.base.periods import MAX_BUCKETS, QUARTER, PeriodQuery, parse_zone, zone_names
from linklet.base.times import DAY, HOUR
from tests.support.waiting import NOON


def span(start="", end="", zone="", unit=None, first_at=NOON - 2 * DAY):
    return PeriodQuery(start, end, zone, unit).span(parse_zone("UTC"), first_at, NOON)


def buckets(start, end, zone, unit):
    whole = span(start, end, zone)
    return [whole.local(one).isoformat(timespec="minutes") for one in whole.bucket_starts(unit)]


@pytest.mark.parametrize(
    ("written", "expected"),
    [
        (("", ""), ("2026-12-23T00:00", "2026-12-26T00:00")),
        (("2026-03-01", "2026-03-01"), ("2026-03-01T00:00", "2026-03-02T00:00")),
        (("2026-03-01T10:07", "2026-03-01t10:16"), ("2026-03-01T10:00", "2026-03-01T10:30")),
        (("2026-12-01T00:00:00Z", ""), ("2026-12-01T05:45", "2026-12-26T00:00")),
        (("2026-12-01T00:00:00 01:00", ""), ("2026-12-01T04:45", "2026-12-26T00:00")),
        (("2030-01-01", ""), ("2030-01-01T00:00", "2030-01-02T00:00")),
        (("", "2020-01-01"), ("2020-01-01T00:00", "2020-01-02T00:00")),
        (("0001-01-01", "2100-12-31"), ("1980-01-01T00:00", "2101-01-01T00:00")),
    ],
)
def test_a_range_is_read_in_its_zone(written, expected):
    found = span(*written, "Asia/Kathmandu")
    assert tuple(found.local(one).isoformat()[:16] for one in (found.start, found.end)) == expected


@pytest.mark.parametrize(
    ("written", "key"), [("asia/tokyo", "Asia/Tokyo"), ("utc", "UTC"), ("Etc/GMT 5", "Etc/GMT+5")]
)
def test_a_zone_may_be_in_any_case_or_have_lost_its_plus(written, key):
    assert parse_zone(written).key == key


@pytest.mark.parametrize(
    ("query", "field", "words"),
    [
        ({"zone": "Mars/Olympus"}, "tz", "Mars/Olympus"),
        ({"zone": "Asia"}, "tz", "Unknown time zone"),
        ({"zone": "../UTC"}, "tz", "Unknown time zone"),
        ({"zone": "localtime"}, "tz", "Unknown time zone"),
        ({"start": "yesterday"}, "from", "yesterday"),
        ({"start": "2026-01-01\ud800\0"}, "from", "not a date"),
        ({"end": "2026-02-30"}, "to", "2026-02-30"),
        ({"end": "9999-12-31"}, "to", "2100"),
        ({"start": "2026-03-02", "end": "2026-03-01"}, "from", "reversed"),
    ],
)
def test_a_bad_range_is_named(query, field, words):
    with pytest.raises(InvalidInput, match=words) as refusal:
        span(**query)
    assert refusal.value.field == field


def test_the_limit_on_buckets_is_exact():
    assert len(span("2026-01-01", "2027-02-21T16:00").bucket_starts("hour")) == MAX_BUCKETS
    with pytest.raises(InvalidInput, match="more than 10000 buckets"):
        span("2026-01-01", "2027-02-21T16:01").bucket_starts("hour")


def test_an_old_links_default_range_is_never_too_long():
    old = NOON - 40 * 365 * DAY
    assert len(span(unit="hour", first_at=old).bucket_starts("hour")) == 366 * 24
    assert (span().natural_unit(), span(first_at=old).natural_unit()) == ("day", "month")


@pytest.mark.parametrize(("day", "hours"), [("2026-03-08", 23), ("2026-11-01", 25)])
def test_a_day_with_a_clock_change_has_its_true_hours(day, hours):
    assert len(set(buckets(day, day, "America/New_York", "hour"))) == hours


def test_a_day_whose_midnight_is_skipped_starts_at_one():
    assert buckets("2026-09-06", "2026-09-06", "America/Santiago", "day") == [
        "2026-09-06T01:00-03:00"
    ]


def test_a_day_that_a_zone_left_out_has_no_bucket():
    days = buckets("2011-12-29", "2011-12-31", "Pacific/Apia", "day")
    assert days == ["2011-12-29T00:00-10:00", "2011-12-31T00:00+14:00"]


def test_a_range_that_starts_just_after_a_change_of_half_an_hour_has_no_bucket_before_it():
    hours = buckets("2026-10-04T02:45", "2026-10-04T04:00", "Australia/Lord_Howe", "hour")
    assert hours == ["2026-10-04T02:30+11:00", "2026-10-04T03:00+11:00"]


def test_in_every_zone_months_start_on_the_first_and_on_a_quarter_of_an_hour():
    for zone in zone_names().values():
        year = span("2026-01-31", "2026-12-01", zone)
        starts = year.bucket_starts("month")
        assert [year.local(one).timetuple()[1:3] for one in starts] == [
            (month, 1) for month in range(1, 13)
        ]
        assert not any(one % QUARTER for one in starts)


@pytest.mark.parametrize("zone", ["Australia/Lord_Howe", "Pacific/Chatham", "Antarctica/Troll"])
def test_no_hour_is_longer_than_an_hour(zone):
    starts = span("2026-01-01", "2026-12-31", zone).bucket_starts("hour")
    assert {later - one for one, later in pairwise(starts)} <= {HOUR // 2, HOUR}
