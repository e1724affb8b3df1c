from datetime import UTC, datetime, timedelta

import pytest

from linklet.base.errors import InvalidInput
from linklet.links.fields import LinkEdit, NewLink

NEW_YEAR_2030 = 1_893_456_000


def new_link(**fields):
    return NewLink.parse({"url": "https://example.com/"} | fields)


def test_a_new_link_has_no_expiry_and_may_be_reused():
    link = new_link()
    assert (link.expiry(1000), link.reuse, link.code) == (None, True, None)


@pytest.mark.parametrize("ttl", [120, "120", "2m", timedelta(seconds=119.5)])
def test_a_ttl_is_seconds_text_or_a_timedelta(ttl):
    assert new_link(ttl=ttl).expiry(1000) == 1120


@pytest.mark.parametrize(
    "moment",
    ["2030-01-01T00:00:00Z", "2030-01-01T09:00:00+09:00", datetime(2030, 1, 1, tzinfo=UTC)],
)
def test_an_expiry_is_a_moment_in_any_zone(moment):
    assert new_link(expires_at=moment).expiry(1000) == NEW_YEAR_2030


def test_ttl_and_expires_at_exclude_each_other():
    with pytest.raises(InvalidInput, match="not both"):
        new_link(ttl=60, expires_at="2030-01-01T00:00:00Z").expiry(1000)


@pytest.mark.parametrize(
    ("field", "value"),
    [
        ("url", None),
        ("url", b"https://example.com/"),
        ("code", 7),
        ("title", ["a"]),
        ("tags", "work"),
        ("tags", [1]),
        ("public", "no"),
        ("reuse", 0),
        ("ttl", 0),
        ("ttl", -1),
        ("ttl", True),
        ("ttl", 1.5),
        ("ttl", "soon"),
        ("ttl", 10**30),
        ("ttl", timedelta.max),
        ("expires_at", NEW_YEAR_2030),
        ("expires_at", "2030"),
        ("expires_at", "2030-01-01"),
        ("expires_at", "2030-01-01T00:00:00"),
        ("expires_at", "2030-02-30T00:00:00Z"),
        ("expires_at", "0001-01-01T00:00:00+14:00"),
        ("expires_at", "9999-12-31T23:59:59-12:00"),
    ],
)
def test_a_bad_value_is_refused_in_one_line_that_names_its_field(field, value):
    with pytest.raises(InvalidInput, match=rf"\A{field}: .+\.\Z") as refusal:
        new_link(**{field: value})
    assert refusal.value.field == field


def test_an_unknown_field_is_never_ignored():
    with pytest.raises(InvalidInput, match="Unknown field 'pasword'"):
        new_link(pasword="secret")


@pytest.mark.parametrize(
    ("fields", "reason"), [({}, "'url' is required"), ([], "an object"), (None, "an object")]
)
def test_a_new_link_is_an_object_with_a_url(fields, reason):
    with pytest.raises(InvalidInput, match=reason):
        NewLink.parse(fields)


def test_an_edit_takes_no_field_that_only_a_new_link_has():
    with pytest.raises(InvalidInput, match="Unknown field 'reuse'"):
        LinkEdit.parse({"reuse": False})
