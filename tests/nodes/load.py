"""Clients that keep several nodes busy, and remember every answer."""

import json
import threading
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from itertools import count

from tests.support.site import visit
from tests.support.waiting import eventually

URL = "https://example.com/"
_CLIENTS_PER_NODE = 2


def create(connection, authorization, urls):
    """The codes of new links, from one request. None if the answer is 503."""
    links = [{"url": url} for url in urls]
    path, body = ("links", links[0]) if len(links) == 1 else ("links/batch", {"links": links})
    headers = {"authorization": authorization, "content-type": "application/json"}
    connection.request("POST", f"/api/v1/{path}", json.dumps(body), headers)
    with connection.getresponse() as answer:
        made = json.loads(answer.read())
    if answer.status == 503:
        return None
    assert answer.status == (201 if len(links) == 1 else 200), made
    return [link["code"] for link in made.get("items", [made])]


def destinations(site, codes):
    return site.run("expand", "-", stdin="\n".join(codes)).stdout.splitlines()


def listed(site):
    """Every link, as the API gives it."""
    links, cursor = [], ""
    while cursor is not None:
        page = site.api.get("/links", params={"limit": 1000, "cursor": cursor}).json()
        links += page["items"]
        cursor = page["next_cursor"]
    return links


class Load:
    """Creates links and visits them. A 503 is let pass, and any other failure is not."""

    def __init__(self, nodes):
        self._nodes = nodes
        self._authorization = nodes[0].api.headers["authorization"]
        self._numbers = count()
        self._stop = threading.Event()
        self._clients = []
        self._acknowledged = []
        self._answered = []

    @contextmanager
    def running(self):
        with ThreadPoolExecutor(2 * _CLIENTS_PER_NODE * len(self._nodes)) as pool:
            self._clients = [
                pool.submit(work, node)
                for node in self._nodes * _CLIENTS_PER_NODE
                for work in (self._keep_creating, self._keep_visiting)
            ]
            try:
                yield
            finally:
                self._stop.set()
        for client in self._clients:
            client.result()

    def go_on(self, links=200, visits=1000):
        """Wait for this much more to be answered."""
        links += len(self._acknowledged)
        visits += len(self._answered)

        def is_done():
            for client in self._clients:
                assert not client.done(), client.result()
            return len(self._acknowledged) >= links and len(self._answered) >= visits

        eventually(is_done, 90)

    def check_that_nothing_is_lost(self):
        """Every acknowledged link is there, with exactly the visits that were answered."""
        urls, visits = dict(self._acknowledged), Counter(self._answered)
        assert len(urls) == len(self._acknowledged)
        for node in self._nodes:
            eventually(lambda node=node: node.visitor.get("/-/health").status_code == 200)
            node.figures(self._acknowledged[0][0])
        assert destinations(self._nodes[0], urls) == list(urls.values())
        links = [link for link in listed(self._nodes[0]) if link["code"] in urls]
        counted = [(link["code"], link["visits"], link["bots"]) for link in links]
        assert sorted(counted) == sorted((code, visits[code], 0) for code in urls)

    def _keep_creating(self, node):
        with node.connect() as connection:
            while not self._stop.wait(0.01):
                number = next(self._numbers)
                urls = [f"{URL}{number}/{n}" for n in range(1 if number % 2 else 5)]
                if codes := create(connection, self._authorization, urls):
                    self._acknowledged += list(zip(codes, urls, strict=True))

    def _keep_visiting(self, node):
        """Takes turns between the newest link, which is not cached yet, and the first few."""
        eventually(lambda: self._acknowledged, 90)
        with node.connect() as connection:
            for n in count():
                if self._stop.wait(0.002):
                    return
                code, url = self._acknowledged[-1 if n % 2 else n % 50 % len(self._acknowledged)]
                answer = visit(connection, f"/{code}")
                if answer != (503, None):
                    assert answer == (302, url)
                    self._answered.append(code)
