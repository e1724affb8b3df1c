import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor, as_completed

import argon2
import pytest

from linklet.accounts.hashing import MAX_CALLERS, Hasher
from linklet.base.errors import TooManyRequests


def test_a_hash_is_salted_argon2id():
    hasher = Hasher()
    first, second = hasher.hash("correct horse"), hasher.hash("correct horse")
    assert first.startswith("$argon2id$v=19$m=47104,t=2,p=1$")
    assert first != second


@pytest.mark.usefixtures("quick_hashes")
def test_a_password_matches_however_it_is_composed_and_nothing_else_does():
    hasher = Hasher()
    stored = hasher.hash("caf\u00e9 \0 \ud800")
    assert hasher.matches(stored, "cafe\u0301 \0 \ud800")
    for wrong in "", "caf\u00e9 ", "CAF\u00c9 \0 \ud800", "caf\u00e9 \0 ?", stored:
        assert not hasher.matches(stored, wrong)
    assert not hasher.matches(None, "")


def test_one_hash_runs_at_a_time_and_the_queue_is_bounded(monkeypatch):
    release, running, seen = threading.Event(), [], []

    def held_hash(self, password):
        running.append(password)
        release.wait(30)
        seen.append(len(running))
        return running.pop()

    monkeypatch.setattr(argon2.PasswordHasher, "hash", held_hash)
    hasher = Hasher()
    with ThreadPoolExecutor(MAX_CALLERS + 1) as pool:
        first = next(as_completed(pool.submit(hasher.hash, "x") for _ in range(MAX_CALLERS + 1)))
        release.set()
    assert isinstance(first.exception(), TooManyRequests)
    assert seen == [1] * MAX_CALLERS
    assert hasher.hash("again")


def test_the_server_does_not_load_argon2_until_it_is_needed():
    check = "import sys, linklet.web.framework; sys.exit('argon2' in sys.modules)"
    subprocess.run([sys.executable, "-c", check], check=True)
