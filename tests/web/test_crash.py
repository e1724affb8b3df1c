import json
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from http.client import HTTPException
from itertools import count

from tests.support.marks import mongod_is_long
from tests.support.site import visit
from tests.support.waiting import eventually

URL = "https://example.com/"
VISITORS, CREATORS, CRASHES = 6, 3, 3


class Load:
    """Each visitor has one connection and a link of its own. All run until the server dies."""

    def __init__(self, site):
        self._site = site
        self._headers = {
            "authorization": site.api.headers["authorization"],
            "content-type": "application/json",
        }
        self._numbers = count()
        self.acknowledged = {}
        self.answered = {f"link-{number}": 0 for number in range(VISITORS)}

    def keep_visiting(self, code):
        with self._site.connect() as connection, suppress(OSError, HTTPException):
            while True:
                assert visit(connection, f"/{code}") == (302, URL + code)
                self.answered[code] += 1

    def keep_creating(self):
        with self._site.connect() as connection, suppress(OSError, HTTPException):
            while True:
                url = f"{URL}made/{next(self._numbers)}"
                connection.request("POST", "/api/v1/links", json.dumps({"url": url}), self._headers)
                answer = connection.getresponse()
                assert answer.status == 201
                self.acknowledged[json.loads(answer.read())["code"]] = url

    def run_and_crash(self):
        counted, made = sum(self.counted().values()), len(self.acknowledged)
        with ThreadPoolExecutor(VISITORS + CREATORS) as pool:
            clients = [pool.submit(self.keep_visiting, code) for code in self.answered]
            clients += [pool.submit(self.keep_creating) for _ in range(CREATORS)]
            try:
                # So that some visits are in the store, and others still in the spool.
                eventually(lambda: sum(self.counted().values()) > counted + 1000, 60)
                eventually(lambda: len(self.acknowledged) > made + 50, 60)
                assert not any(client.done() for client in clients)
            finally:
                self._site.kill()
        for client in clients:
            client.result()

    def counted(self):
        return {
            code: self._site.api.get(f"/links/{code}").json()["visits"] for code in self.answered
        }


@mongod_is_long
def test_kill_9_under_load_loses_no_link_and_counts_each_visit_once(new_site, store_address):
    site = new_site(store=store_address, workers=2).start()
    load = Load(site)
    for code in load.answered:
        site.shorten(URL + code, code=code)

    for _ in range(CRASHES):
        eventually(lambda: len(site.workers()) == 2)
        load.run_and_crash()
        site.start()
        site.figures("link-0")
        counted = load.counted()
        for code, answered in load.answered.items():
            # One request on the link's connection may have been recorded, and not answered.
            assert answered <= counted[code] <= answered + 1
        load.answered = counted

    assert site.stop() == 0
    shown = site.run("show", "-", stdin="\n".join(load.answered)).stdout.splitlines()
    assert [json.loads(line)["visits"] for line in shown] == list(load.answered.values())
    expanded = site.run("expand", "-", stdin="\n".join(load.acknowledged)).stdout.splitlines()
    assert expanded == list(load.acknowledged.values())
