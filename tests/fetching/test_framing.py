import pytest

from linklet.fetching.page_metadata import can_be_framed
from linklet.fetching.response import FetchResponse

PAGE = "https://example.com/"


def framed(*urls, site="https://go.sho.rt/s", status=200, **headers):
    named = {name.replace("_", "-"): value for name, value in headers.items()}
    answer = FetchResponse(
        urls or (PAGE,), status, {"content-type": "Text/HTML; charset=x"} | named
    )
    return can_be_framed(answer, site)


@pytest.mark.parametrize(
    ("value", "expected"),
    [
        ("DENY", False),
        (" SameOrigin", False),
        ("allowall, deny", False),
        ("allowall, other", False),
        ("ALLOWALL", True),
        ("ALLOW-FROM https://example.org", True),
    ],
)
def test_x_frame_options(value, expected):
    assert framed(x_frame_options=value) is expected


@pytest.mark.parametrize(
    "sources",
    ["*", "https:", "http:", "'self' GO.sho.rt", "https://*.sho.rt", "go.sho.rt:443", "*.rt:*"],
)
def test_frame_ancestors_that_allow_the_site_win_over_x_frame_options(sources):
    policy = f"img-src 'none'; Frame-Ancestors {sources}; frame-ancestors 'none'"
    assert framed(content_security_policy=policy, x_frame_options="deny")


@pytest.mark.parametrize(
    "sources",
    ["", "'none'", "'self'", "sho.rt", "*.go.sho.rt", "*o.sho.rt", "go.sho.rt:8443", "go.sho.rt/s"],
)
def test_frame_ancestors_that_leave_the_site_out(sources):
    assert not framed(content_security_policy=f"frame-ancestors {sources}")


def test_every_enforced_policy_must_agree():
    assert not framed(content_security_policy="frame-ancestors *, frame-ancestors 'none'")
    assert framed(content_security_policy="default-src 'none'")
    assert framed(content_security_policy_report_only="frame-ancestors 'none'")


def test_an_http_site_is_not_an_https_source():
    for source, expected in {"https:": False, "sho.rt:81": False, "http://sho.rt:81": True}.items():
        policy = f"frame-ancestors {source}"
        assert framed(site="http://sho.rt:81", content_security_policy=policy) is expected


def test_only_content_that_a_frame_shows():
    assert framed(content_type="image/png", content_disposition="inline; filename=a")
    assert not any(framed(status=status) for status in (204, 302, 403, 404, 500))
    assert not any(framed(content_type=kind) for kind in ("", "application/pdf", "text/csv"))
    assert not framed(content_disposition="attachment")


def test_every_url_on_the_way_must_load_in_a_frame():
    assert framed("http://example.com/", PAGE, site="http://sho.rt")
    assert not framed("http://example.com/", PAGE)
    assert not framed(PAGE, "http://example.com/")
    assert not framed("https://me:pw@example.com/")
    assert not framed(PAGE, "https://go.sho.rt/other")
