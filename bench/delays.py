"""How long news takes: a visit to the figures, an edit to another node, an outage to a 503."""

from concurrent.futures import ThreadPoolExecutor
from functools import partial

from bench import workload
from bench.load import run_wrk, seconds_for
from bench.redirects import LINKS
from bench.serving import open_app, running
from tests.support.mongo import Cluster, Standalone
from tests.support.site import Site
from tests.support.waiting import eventually

_EDITS = 20
_WAITING_VISITORS = 32


def run(folder, seconds, report):
    with Site(folder / "busy") as site:
        with open_app(site) as app:
            visits = workload.write_visits(folder / "visits", workload.add_links(app, range(LINKS)))
        with running(site), ThreadPoolExecutor() as pool:
            idle = max(_until_counted(site) for _ in range(5))
            report.target("seconds to stats and ranking, idle, worst of 5", idle, "<=", 5)
            load = pool.submit(run_wrk, site.port, "visit.lua", visits, seconds, site.processes())
            delays = []
            while not load.done():
                delays.append(_until_counted(site))
            name = f"  at {load.result().rate:,.0f} redirects/s, worst of {len(delays)}"
            report.target(name, max(delays), "<=", 5)

    with (
        Cluster(folder / "cluster") as cluster,
        Site(folder / "one", store=cluster.address) as one,
        Site(folder / "other", store=cluster.address) as other,
    ):
        one.start().shorten(code="edited")
        other.start()
        worst = max(_until_seen(one, other, workload.url(n)) for n in range(_EDITS))
        report.target(f"seconds for an edit to another node, worst of {_EDITS}", worst, "<=", 1)

    with Standalone(folder / "mongod") as mongo, Site(folder / "lone", store=mongo.address) as site:
        site.start()
        for fate in ("killed", "hung"):
            eventually(lambda: site.visitor.get("/-/health").status_code == 200)
            with getattr(mongo.server, fate)(), ThreadPoolExecutor(_WAITING_VISITORS) as pool:
                worst = max(pool.map(partial(_until_refused, site), range(_WAITING_VISITORS)))
            report.target(f"seconds to a 503 with mongod {fate}, worst", worst, "<=", 3)


def _until_counted(site):
    code = site.shorten(public=True)["code"]
    site.visitor.get(f"/{code}")

    def is_counted():
        ranked = [link["code"] for link in site.api.get("/popular").json()["items"]]
        return code in ranked and site.api.get(f"/links/{code}/stats").json()["visits"]

    delay = seconds_for(lambda: eventually(is_counted))
    site.api.delete(f"/links/{code}")
    return delay


def _until_seen(one, other, url):
    other.visitor.get("/edited")
    one.api.patch("/links/edited", json={"url": url})
    return seconds_for(
        lambda: eventually(lambda: other.visitor.get("/edited").headers["location"] == url)
    )


def _until_refused(site, number):
    answer = site.visitor.get(f"/uncached{number}")
    if answer.status_code != 503:
        raise RuntimeError(f"The answer was {answer.status_code}.")
    return answer.elapsed.total_seconds()
