"""Clients that keep working while the server is killed, and remember what it has told them."""

import json
import random
import time
from http.client import HTTPException
from itertools import count

from linklet.base.errors import Gone, NotFound
from linklet.models.account import FIRST_ADMIN
from tests.support.site import BROWSER

URL = "https://example.com/"
ABSENT, GONE = "absent", "gone"


class Client:
    def __init__(self, site):
        self._site = site

    def run(self, stop):
        while not stop.is_set():
            with self._site.connect() as connection:
                try:
                    connection.connect()
                except OSError:
                    time.sleep(0.02)
                    continue
                while not stop.is_set() and self.step(connection):
                    pass


def ask(connection, method, path, headers, body=None):
    """None if no whole answer came, so that the request may or may not have had its effect."""
    try:
        connection.request(method, path, body and json.dumps(body), headers)
        with connection.getresponse() as answer:
            answer.read()
    except (ConnectionError, HTTPException):
        return None
    return None if answer.status == 503 else answer


class Visitor(Client):
    """Has links of its own, so that a lost visit cannot hide behind another's doubt."""

    def __init__(self, site, codes, seed):
        super().__init__(site)
        self._rng = random.Random(seed)
        self._codes = codes
        self._least = dict.fromkeys(codes, 0)
        self._most = dict.fromkeys(codes, 0)
        self.answered = self.unanswered = 0

    def step(self, connection):
        code = self._rng.choice(self._codes)
        self._most[code] += 1
        if not (answer := ask(connection, "GET", f"/{code}", {"user-agent": BROWSER})):
            self.unanswered += 1
            return False
        assert (answer.status, answer.getheader("location")) == (302, URL + code)
        self._least[code] += 1
        self.answered += 1
        return True

    def audit(self, app):
        for code in self._codes:
            counted = app.links.get(FIRST_ADMIN, code).visits
            assert counted >= self._least[code], f"visits to {code} were lost"
            assert counted <= self._most[code], f"visits to {code} were counted twice"
            self._least[code] = self._most[code] = counted


class Writer(Client):
    """Creates, edits, visits and deletes links, and makes others for the collector."""

    def __init__(self, site, name, seed):
        super().__init__(site)
        self._rng = random.Random(seed)
        self._names = (f"{name}-{number}" for number in count())
        self._headers = {
            "authorization": site.api.headers["authorization"],
            "content-type": "application/json",
        }
        self._live = []
        # What each code may lead to: one thing, or two after a write that got no answer.
        self._states = {}
        self._unaudited = set()
        self.acknowledged = self.unanswered = 0

    def step(self, connection):
        action = self._rng.choice(["create", "create", "expire", "edit", "edit", "delete"])
        name = next(self._names)
        fields = {"url": URL + name, "tags": [f"tag{self._rng.randrange(5)}"]}
        if action == "expire":
            body = fields | {"code": name, "ttl": 1}
            return self._write(connection, name, {URL + name, GONE}, "POST", "", body)
        if action == "create" or not self._live:
            code, request = name, ("POST", "", fields | {"code": name})
        else:
            # A link whose write gets no answer is left alone from then on.
            code = self._live.pop(self._rng.randrange(len(self._live)))
            # Its visit is still in the spool when it changes.
            if not ask(connection, "GET", f"/{code}", {"user-agent": BROWSER}):
                return False
            if action == "delete":
                return self._write(connection, code, {GONE}, "DELETE", f"/{code}")
            request = ("PATCH", f"/{code}", fields)
        if is_done := self._write(connection, code, {URL + name}, *request):
            self._live.append(code)
        return is_done

    def audit(self, app, *, everything=False):
        for code in self._states if everything else self._unaudited:
            assert state_of(app, code) in self._states[code], f"a write to {code} was lost"
        self._unaudited.clear()

    def _write(self, connection, code, states, method, path, body=None):
        self._unaudited.add(code)
        answer = ask(connection, method, f"/api/v1/links{path}", self._headers, body)
        if not answer:
            self._states[code] = self._states.get(code, {ABSENT}) | states
            self.unanswered += 1
            return False
        assert answer.status in (200, 201, 204), (method, code, answer.status)
        self._states[code] = states
        self.acknowledged += 1
        return True


class Imports:
    """One file after another. A file whose import was killed is imported again."""

    ROWS = 200

    def __init__(self, site):
        self._site = site
        self._audited = self.finished = 0

    def launch(self):
        path = self._site.folder / "links.csv"
        rows = [f"{code},{URL}{code},{visits}\n" for code, visits in self._rows(self.finished)]
        path.write_text("code,url,clicks\n" + "".join(rows))
        return self._site.launch("import", path, log="import.log")

    def audit(self, app, *, everything=False):
        for file in range(0 if everything else self._audited, self.finished):
            for code, visits in self._rows(file):
                link = app.links.get(FIRST_ADMIN, code)
                assert (link.url, link.visits) == (URL + code, visits), code
        self._audited = self.finished

    def _rows(self, file):
        return [(f"imported-{file}-{row}", row) for row in range(self.ROWS)]


def state_of(app, code):
    try:
        return app.links.expand(code)
    except NotFound:
        return ABSENT
    except Gone:
        return GONE
