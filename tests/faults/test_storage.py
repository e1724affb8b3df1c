"""The disk fills, the database is locked, the spool is torn: one server lives through each."""

import re
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, contextmanager, nullcontext
from itertools import count

import apsw
import pytest

from linklet.visits import spool
from linklet.visits.spool import SEGMENT_BYTES, SpoolWriter
from tests.faults.clients import URL
from tests.faults.disk import SizeLimit, small_disk
from tests.support.answers import refusal
from tests.support.marks import long
from tests.support.site import BROWSER, visit
from tests.support.waiting import eventually

UNAVAILABLE = "The store is not available. Try again shortly."


def visit_often(site, code, times, agent=BROWSER):
    with site.connect() as connection:
        for _ in range(times):
            connection.request("GET", f"/{code}", headers={"user-agent": agent})
            with connection.getresponse() as answer:
                answer.read()
            assert (answer.status, answer.getheader("location")) == (302, URL + code)
    return times


def dropped(site):
    return sum(map(int, re.findall(r"(\d+) visits were not counted", site.log)))


def write_until_refused(site, made):
    """The log of the database may have room left in it."""
    for number in count(len(made)):
        answer = site.api.post("/links", json={"url": f"{URL}{number}/{'x' * 8000}"})
        if answer.status_code != 201:
            assert refusal(answer, 503) == UNAVAILABLE
            assert answer.headers["retry-after"]
            return
        made[answer.json()["code"]] = answer.json()["url"]


def takes_writes(site):
    return site.api.post("/links", json={"url": URL, "reuse": False}).status_code == 201


def visit_until_counted(site, code):
    """Return how many visits it took until the log had its word on those that were dropped."""
    sent, before = [], dropped(site)
    eventually(lambda: sent.append(visit_often(site, code, 1)) or dropped(site) > before)
    return len(sent)


@contextmanager
def locked(site):
    with closing(apsw.Connection(str(site.folder / "data" / "linklet.db"))) as other:
        other.set_busy_timeout(60_000)
        other.execute("BEGIN IMMEDIATE")
        yield


@pytest.mark.parametrize("kind", ["mounted", long("limited")])
@pytest.mark.parametrize("before", ["killed", long("stopped"), long("running")])
def test_a_full_disk_refuses_writes_and_drops_visits_but_links_redirect(new_site, kind, before):
    site, made = new_site(), {}
    with small_disk(site) if kind == "mounted" else nullcontext(SizeLimit(site)) as disk:
        site.start()
        for code in ("known", "never-visited"):
            site.shorten(URL + code, code=code)
        disk.fill()
        write_until_refused(site, made)
        if before != "running":
            site.kill() if before == "killed" else site.stop()
            disk.fill()
            site.start(wrapper=disk.wrapper)
            write_until_refused(site, made)

        sent = visit_often(site, "known", 50)
        visit_often(site, "never-visited", 1)
        processes = site.processes()
        assert site.api.get("/links/known").status_code == 200
        assert site.visitor.get("/unknown").status_code == 404
        assert "Visits are not being counted" in site.log

        disk.free()
        eventually(lambda: takes_writes(site))
        sent += visit_until_counted(site, "known")
        # The visit to the other link and the miss were dropped too.
        assert site.figures("known") == (sent + 2 - dropped(site), 0)
        for code, url in made.items():
            assert site.visitor.get(f"/{code}").headers["location"] == url
        assert site.processes() == processes
        assert "Traceback" not in site.log
        site.run("check")
        site.kill()


@pytest.mark.scaled
def test_links_redirect_while_writes_queue_behind_a_lock_and_the_spool_keeps_its_bound(
    new_site, is_full
):
    site = new_site(spool_mb=8).start()
    for code in ("known", "never-visited"):
        site.shorten(URL + code, code=code)
    processes = site.processes()
    # More than a worker has threads.
    writes = [("PATCH", "/links/known", {"title": "x"})] * 50 + [("POST", "/links", {"url": URL})]
    # Escaped in the spool, these fill a segment in 1,000 visits.
    agent = BROWSER.ljust(512, '"')

    with locked(site), ThreadPoolExecutor(len(writes)) as pool, ExitStack() as other_workers:
        answers = [pool.submit(site.api.request, *one[:2], json=one[2]) for one in writes]
        visit_often(site, "never-visited", 1)
        [folder] = site.folder.glob("data/spool/*")
        for _ in range(0 if is_full else 7):
            other_workers.enter_context(closing(SpoolWriter(folder, 8 << 20))).append(b"")
        sent = 0
        while "spool_mb" not in site.log:
            sent += visit_often(site, "known", 200, agent)
            assert sent < 20_000
        segments = folder.glob("*.hits")
        assert sum(one.stat().st_size for one in segments) == 8 * SEGMENT_BYTES
        assert {refusal(one.result(), 503) for one in answers} == {UNAVAILABLE}
        assert site.api.get("/links/known").json()["title"] is None
        assert "database is locked" in site.log

    eventually(lambda: takes_writes(site))
    sent += visit_until_counted(site, "known")
    assert sum(site.figures("known")) == sent - dropped(site)
    assert site.processes() == processes
    assert "Traceback" not in site.log


@pytest.mark.long
def test_a_server_starts_and_redirects_while_the_database_is_locked(new_site):
    site = new_site()
    site.run("shorten", URL + "known", "--code", "known")
    with locked(site):
        site.start()
        visit_often(site, "known", 3)
        assert "`linklet login`" in site.log
    assert site.figures("known") == (3, 0)


def test_a_spool_that_stays_full_goes_on_saying_what_it_drops(tmp_path, monkeypatch, caplog):
    monkeypatch.setattr(spool, "_REPORT_SECONDS", 0)
    with closing(SpoolWriter(tmp_path, 0)) as writer:
        for times in (3, 4):
            for _ in range(times):
                writer.append(b"[]\n")
            writer.tidy()
        assert re.findall(r"(\d+) visits were not counted", caplog.text) == ["3", "4"]


def tear(data, rng):
    """What a power cut or a failing disk makes of a segment, and how many lines it left whole."""
    lines = data.rstrip(b"\0").splitlines(keepends=True)
    for _ in range(rng.randint(1, 5)):
        line = lines[number := rng.randrange(len(lines))]
        cut = rng.randrange(len(line) - 1)
        lines[number] = rng.choice(
            [
                line[:cut] + bytes(rng.randint(1, 4096)) + b"\n",
                line[:cut] + b"\xff" + rng.randbytes(50) + b"\n",
                # Still JSON, but with a number that no visit has.
                line.replace(b",", b",99999", 1),
                line.replace(b",", b",-", 1),
                line.replace(b"[", b"[" + b"9" * 19, 1),
                line.replace(b"[", b"[-", 1),
            ]
        )
    torn = b"".join(lines)[: -rng.randrange(1, 2000)]
    whole = set(data.splitlines(keepends=True))
    return torn, sum(line + b"\n" in whole for line in torn.split(b"\n")[:-1])


@pytest.mark.scaled
def test_the_whole_lines_of_torn_segments_count_and_the_fold_goes_on(new_site, rng, is_full):
    site = new_site().start()
    site.shorten(URL + "known", code="known")
    expected = visit_often(site, "known", 100)
    processes = site.processes()
    [segment] = site.folder.glob("data/spool/*/*.hits")
    data = segment.read_bytes()
    # As a worker that is no more would have left them.
    for number in range(500 if is_full else 20):
        torn, whole = tear(data, rng)
        (draft := site.folder / "draft").write_bytes(torn)
        draft.rename(segment.with_stem(f"0-{number}"))
        expected += whole
    assert site.figures("known") == (expected, 0)
    with site.connect() as connection:
        assert visit(connection, "/known") == (302, URL + "known")
    eventually(lambda: list(segment.parent.glob("*.hits")) == [segment])
    assert "broken lines were skipped" in site.log
    assert site.processes() == processes
    site.run("check")
