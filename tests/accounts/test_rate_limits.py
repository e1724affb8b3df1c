import pytest

from linklet.accounts import rate_limits
from linklet.base.errors import InvalidInput, TooManyRequests
from linklet.settings import Settings
from linklet.settings.rate_limits import Limit
from tests.store.threads import at_once

WRITES = Limit.ANONYMOUS_WRITES


def allowed(app, client="a", limit=WRITES, tries=10):
    for done in range(tries):
        try:
            app.limits.spend(limit, client)
        except TooManyRequests:
            return done
    return tries


def test_a_limit_holds_across_processes_in_parallel(open_app):
    apps = [open_app(rate_limits="anonymous_writes=7/1m") for _ in range(2)]
    assert sum(at_once(20, lambda n: allowed(apps[n % 2], tries=1))) == 7


def test_uses_come_back_evenly_and_a_refusal_says_when(open_app, clock):
    app = open_app(rate_limits="anonymous_writes=3/1m")
    assert allowed(app) == 3
    clock.now += 19
    with pytest.raises(TooManyRequests, match="Try again in 1 s") as refusal:
        app.limits.spend(WRITES, "a")
    clock.now += refusal.value.retry_after
    assert allowed(app) == 1
    clock.now += 3600
    assert allowed(app) == 3


def test_clients_and_limits_are_counted_apart(open_app):
    app = open_app(rate_limits="anonymous_writes=2/1m, sign_ins=4/1m")
    assert [allowed(app), allowed(app, "b"), allowed(app, limit=Limit.SIGN_INS)] == [2, 2, 4]


@pytest.mark.parametrize("setting", ["off", "anonymous_writes=off"])
def test_a_limit_can_be_switched_off(open_app, setting):
    assert allowed(open_app(rate_limits=setting), tries=40) == 40


@pytest.mark.parametrize(
    "setting",
    ["on", "guess=off", "guesses", "guesses=5", "guesses=0/1m", "guesses=1/0", "guesses=1/2d"],
)
def test_a_limit_that_makes_no_sense_is_refused(setting):
    with pytest.raises(InvalidInput, match="rate_limits"):
        Settings.parse({"rate_limits": setting})


def test_buckets_are_bounded_and_collected_once_full(open_app, clock, monkeypatch):
    monkeypatch.setattr(rate_limits, "BUCKETS", 4)
    app = open_app(rate_limits="anonymous_writes=1/1m")
    assert sum(allowed(app, str(client)) for client in range(30)) == 4

    def kept():
        return app.store.limits.spend(rate_limits.bucket_of(WRITES, "a"), 1, 0, 0) is not None

    for seconds, is_kept in (59, True), (1, False):
        clock.now += seconds
        app.collector.collect()
        assert kept() == is_kept


def test_a_client_is_an_ipv4_address_or_an_ipv6_network_in_every_process(app, open_app):
    groups = [
        ["192.0.2.1", "::ffff:192.0.2.1", "::ffff:c000:201"],
        ["192.0.2.2"],
        ["2001:db8::1", "2001:DB8:0:0:ffff::2", "2001:db8::3%eth0"],
        ["2001:db8:0:1::1"],
        ["unknown"],
    ]
    apps = app, open_app()
    names = [{one.limits.client(text) for text in group for one in apps} for group in groups]
    assert [len(group) for group in names] == [1] * 5
    assert len(set.union(*names)) == 5


def test_another_site_has_another_name_for_a_client(app, open_app, tmp_path):
    other = open_app(store="sqlite", data_dir=tmp_path / "other")
    assert app.limits.client("192.0.2.1") != other.limits.client("192.0.2.1")
