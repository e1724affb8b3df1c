import pytest

from tests.transfer.reading.files import URL, at, opened, read, refusal


def table(*dates):
    return "url\tcreated\n" + "".join(f"{URL}\t{date}\n" for date in dates)


def created(*dates, **hints):
    rows = read(table(*dates), **hints)
    return [row if isinstance(row, str) else row.get("created_at") for row in rows]


@pytest.mark.parametrize(
    "text",
    [
        "2026-01-31T18:05:00Z",
        "2026-01-31 19:05:00 +0100",
        "2026-01-31 18:05:00 UTC",
        "2026-01-31 13:05:00 -0500 EST",
        " 2026-01-31t18:05z ",
        "2026/1/31 18:05",
        "2026年1月31日 18:05",
        "2026. 1. 31. 18:05",
        "31.01.2026 18:05",
        "31/01/26, 18:05",
        "31-01-2026 18:05",
        "1/31/2026 6:05\u202fPM",
        "31-Jan-26 18:05",
        "January 31st, 2026 at 6:05 p.m.",
        "Sat, 31 Jan 2026 18:05:00 GMT",
        "Sat Jan 31 2026 19:05:00 GMT+0100 (Central European Standard Time)",
        "Sat Jan 31 18:05:00 UTC 2026",
        "46053.7534722222",
        "20260131180500",
        "1769882700",
        "1769882700.0",
        "1769882700000",
        "1769882700000000",
    ],
)
def test_spellings(text):
    assert created(text) == [at("2026-01-31T18:05Z")]


def test_noon_midnight_and_a_unix_time_that_looks_like_a_date():
    assert created("1/31/2026 12:00 AM", "1/31/2026 12:00 PM", "1701011212345") == [
        at("2026-01-31T00:00Z"),
        at("2026-01-31T12:00Z"),
        1701011212.345,
    ]


def test_what_programs_write_for_no_date():
    nothing = ("0", "0000-00-00 00:00:00", "NULL", "0001-01-01T00:00:00Z", "9999-12-31", "never")
    assert created(*nothing) == [None] * len(nothing)


@pytest.mark.parametrize(
    "text", ["soon", "2026-02-30", "2026", "1.77E+09", "26-03-04", "1901-01-01", "31 Foo 2026"]
)
def test_another_text_is_a_bad_row(text):
    [reason] = created(text)
    assert reason.startswith(f"created: '{text}' is ")


def test_tz_is_for_dates_that_name_no_zone():
    dates = ("2026-01-31 12:00", "2026-07-31 12:00", "2026-07-31 12:00Z", "2026-07-31 12:00 CDT")
    assert created(*dates, tz="America/Chicago") == [
        at("2026-01-31T18:00Z"),
        at("2026-07-31T17:00Z"),
        at("2026-07-31T12:00Z"),
        at("2026-07-31T17:00Z"),
    ]
    assert "has the zone CDT. Say which that is, as in --tz" in created(dates[3])[0]
    noted = [any("--tz" in note for note in opened(table(one)).notes) for one in dates[1:3]]
    assert noted == [True, False]


def test_any_row_settles_the_order_of_day_and_month():
    many = ["03/04/2026"] * 2000
    assert created(*many, "25/04/2026")[0] == at("2026-04-03T00:00Z")
    assert created(*many, "04/25/2026")[0] == at("2026-03-04T00:00Z")
    assert created("04/04/2026", "03.04.2026") == [at("2026-04-04T00:00Z"), at("2026-04-03T00:00Z")]


def test_an_order_that_no_row_settles_is_refused_until_it_is_given():
    field, message = refusal(table("2026-01-01", "03/04/2026"))
    assert field == "dates"
    assert message.startswith("The date '03/04/2026' on line 3 may have the day or the month first")
    assert message.endswith("Give --dates dmy or --dates mdy.")
    assert refusal('[{"url": "a.example", "date": "03/04/2026"}]')[0] == "dates"
    assert created("03/04/2026", dates="mdy") == [at("2026-03-04T00:00Z")]


def test_rows_that_disagree_settle_nothing():
    dates = ("03/04/2026", "25/04/2026", "04/25/2026")
    assert "line 3 has the day first, but '04/25/2026' on line 4" in refusal(table(*dates))[1]
    assert created(*dates, dates="dmy")[2] == "created: '04/25/2026' does not have the day first."


def test_a_stray_doubtful_date_far_down_is_a_bad_row():
    assert "--dates" in created(*["2026-01-01"] * 1001, "03/04/2026")[-1]
