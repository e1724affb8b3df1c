"""Races between real threads."""

import threading
from concurrent.futures import ThreadPoolExecutor

from linklet.base.errors import Conflict, Unauthorized


def at_once(count, work):
    """What `work(n)` gives in each of `count` threads. A loser's refusal stands in its place."""
    start = threading.Barrier(count)

    def run(n):
        start.wait()
        try:
            return work(n)
        except (Conflict, Unauthorized) as refusal:
            return refusal

    with ThreadPoolExecutor(count) as pool:
        return list(pool.map(run, range(count)))
