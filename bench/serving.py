"""Put a running Linklet under load, and check that it counted every visit."""

import threading
import time
from contextlib import contextmanager
from dataclasses import dataclass

from bench.load import CONNECTIONS, ON_SERVER_CORE, Load, cpu_seconds, run_wrk
from linklet.app import App
from linklet.models.visit_totals import SITE
from linklet.settings import Settings
from tests.support.waiting import eventually


@dataclass
class Served:
    load: Load
    drain_seconds: float
    peak_pss_mib: float

    def __str__(self):
        return f"{self.load}, counted {self.drain_seconds:.1f} s later, {self.peak_pss_mib:.0f} MiB"


def open_app(site):
    return App(Settings.parse(site.settings))


@contextmanager
def running(site):
    site.start(wrapper=ON_SERVER_CORE)
    try:
        yield
    finally:
        site.stop()


def measure_visits(site, visits, seconds):
    with open_app(site) as app, _peak_pss(site.processes()) as samples:
        before = _counted(app)
        load = run_wrk(site.port, "visit.lua", visits, seconds, site.processes())
        ended = time.monotonic()
        eventually(lambda: _counted(app) - before >= load.answered, 120)
        drain_seconds = time.monotonic() - ended
        time.sleep(3)
        counted = _counted(app) - before
    if counted > load.answered + CONNECTIONS:
        raise RuntimeError(f"{counted} visits were counted, but {load.answered} were answered.")
    return Served(load, drain_seconds, max(samples))


def wait_until_idle(site):
    def is_idle():
        before = cpu_seconds(site.processes())
        time.sleep(1.5)
        return cpu_seconds(site.processes()) - before < 0.1

    eventually(is_idle, 120)


def _counted(app):
    site = app.store.visit_totals.get([SITE]).get(SITE)
    return site.visits + site.bots if site else 0


@contextmanager
def _peak_pss(processes):
    samples, done = [], threading.Event()

    def sample():
        while not done.wait(1):
            samples.append(sum(process.memory_full_info().pss for process in processes) / 2**20)

    thread = threading.Thread(target=sample)
    thread.start()
    try:
        yield samples
    finally:
        done.set()
        thread.join()
