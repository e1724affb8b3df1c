from zoneinfo import ZoneInfo

import pytest

from linklet.base.errors import StoreError
from linklet.base.periods import day_number
from linklet.base.times import HOUR
from linklet.visits.salt import DailySalt
from tests.support.waiting import NOON
from tests.visits.traffic import link_stats

TOKYO = ZoneInfo("Asia/Tokyo")
MIDNIGHT = NOON + 3 * HOUR
TODAY = day_number(NOON, TOKYO)


class Flaky:
    def __init__(self, salts):
        self.salts = salts
        self.is_down = False
        self.meanwhile = lambda: None
        self.keep_only = salts.keep_only

    def settle(self, day, proposal):
        meanwhile, self.meanwhile = self.meanwhile, lambda: None
        meanwhile()
        if self.is_down:
            raise StoreError("The store is down.")
        return self.salts.settle(day, proposal)


def test_processes_share_a_salt_that_changes_at_the_sites_midnight(open_app):
    one, other = (DailySalt(open_app().store.salts, TOKYO) for _ in range(2))
    assert one.at(NOON) == other.at(MIDNIGHT - 1) != other.at(MIDNIGHT) == one.at(NOON + 26 * HOUR)


def test_a_salt_is_deleted_once_its_day_is_over(app):
    salt = DailySalt(app.store.salts, TOKYO)
    old = salt.at(NOON)
    salt.refresh(MIDNIGHT - 1)
    assert app.store.salts.settle(TODAY, b"new") == old
    salt.refresh(MIDNIGHT)
    assert app.store.salts.settle(TODAY, b"new") == b"new"
    assert salt.at(NOON) != old


def test_the_collector_deletes_the_salt_that_a_stopped_server_left(open_app, clock):
    app = open_app(timezone="Asia/Tokyo")
    app.store.salts.settle(TODAY, b"old")
    for clock.now, expected in ((MIDNIGHT - 1, b"old"), (MIDNIGHT, b"new")):
        app.collector.collect()
        assert app.store.salts.settle(TODAY, b"new") == expected


def test_tomorrows_salt_is_fetched_before_a_request_needs_it(app):
    store = Flaky(app.store.salts)
    salt = DailySalt(store, TOKYO)
    salt.refresh(MIDNIGHT - 30)
    store.is_down = True
    assert salt.at(MIDNIGHT) == app.store.salts.settle(TODAY + 1, b"new")


def test_a_salt_of_its_own_serves_a_process_until_the_store_is_back(app):
    app.store.salts.settle(TODAY, b"shared")
    store = Flaky(app.store.salts)
    store.is_down = True
    salt = DailySalt(store, TOKYO)
    assert salt.at(NOON) == salt.at(NOON + 1) != b"shared"
    with pytest.raises(StoreError):
        salt.refresh(NOON)
    store.is_down = False
    salt.refresh(NOON)
    assert salt.at(NOON) == b"shared"


def test_a_request_gets_a_salt_even_if_its_day_ends_while_it_waits(app):
    store = Flaky(app.store.salts)
    salt = DailySalt(store, TOKYO)

    def pass_midnight_and_fail():
        salt.refresh(MIDNIGHT)
        store.is_down = True

    store.meanwhile = pass_midnight_and_fail
    assert len(salt.at(MIDNIGHT - 1)) == 16


def test_one_person_at_two_workers_is_one_visitor_a_day(open_app, new_worker, clock):
    apps = [open_app(timezone="Asia/Tokyo") for _ in range(2)]
    workers = [new_worker(app) for app in apps]
    for clock.now in (NOON, MIDNIGHT - 1, MIDNIGHT):
        for worker in workers:
            worker.visit()
    apps[0].aggregator.drain()
    assert [(day.visits, day.visitors) for day in link_stats(apps[1]).series] == [(4, 1), (2, 1)]
