import pytest

from linklet.base.errors import TooManyRequests
from linklet.redirects import not_found_limiter


@pytest.fixture
def workers(open_app):
    return [open_app(rate_limits="guesses=6/1m").not_found_limiter for _ in range(2)]


def allowed(worker, client="a", tries=20):
    for done in range(tries):
        try:
            worker.count(client)
        except TooManyRequests:
            return done
    return tries


def test_a_private_site_has_no_limit_unless_it_asks(app):
    assert app.not_found_limiter is None


def test_a_worker_learns_what_the_others_have_counted(workers, clock):
    one, other = workers
    for worker, tries in (one, 3), (other, 1):
        assert allowed(worker, tries=tries) == tries
        worker.share()
    assert [allowed(other), allowed(other, "b")] == [2, 6]
    clock.now += 10
    assert allowed(other) == 1


def test_what_slips_through_before_the_workers_share_is_paid_back(workers, clock):
    assert [allowed(worker) for worker in workers] == [6, 6]
    for worker in workers:
        worker.share()
    with pytest.raises(TooManyRequests, match="70 s"):
        workers[1].count("a")


def test_a_worker_remembers_only_so_many_clients_and_the_store_the_rest(workers, monkeypatch):
    monkeypatch.setattr(not_found_limiter, "MAX_CLIENTS", 2)
    worker = workers[0]
    for client in "abc":
        allowed(worker, client)
        worker.share()
    assert allowed(worker, "a", tries=1) == 1
    worker.share()
    assert allowed(worker, "a") == 0
