import pytest

from tests.visits.browsers import CHROME


def test_a_head_request_a_preview_and_a_prefetch_are_bots(worker, counted):
    worker.visit(method="HEAD")
    worker.visit(agent="WhatsApp/2.0")
    worker.visit(headers={"sec-purpose": "prefetch"})
    assert counted() == (0, 3)


@pytest.mark.parametrize(
    "headers",
    [
        {"sec-purpose": "prefetch;prerender"},
        {"purpose": "prefetch"},
        {"x-purpose": "preview"},
        {"x-moz": "prefetch"},
    ],
)
def test_each_browsers_prefetch_is_a_bot(worker, counted, headers):
    worker.visit(headers=headers)
    assert counted() == (0, 1)


def test_no_agent_is_a_bot(worker, counted):
    worker.visit(agent=None)
    assert counted() == (0, 1)


def test_an_odd_agent_is_one_visit(worker, counted):
    worker.visit(agent=CHROME + '"]\n\0\xff')
    assert counted() == (1, 0)


def test_only_the_start_of_a_huge_agent_is_read(worker, counted):
    worker.visit(agent=CHROME + " " * 2_000_000 + "Googlebot/2.1")
    assert counted() == (1, 0)


def test_the_spool_is_private_and_holds_no_address(worker, spool):
    worker.visit(headers={"x-forwarded-for": "198.51.100.7"})
    [data] = [segment.read_bytes() for segment in spool.glob("*.hits")]
    assert CHROME.encode() in data
    assert b"203.0.113.9" not in data
    assert b"198.51.100.7" not in data
    assert spool.stat().st_mode & 0o777 == 0o700
