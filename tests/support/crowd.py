"""Many visitors at the same moment."""

import threading
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

from tests.support.site import visit


def rush(sites, path, visitors):
    """How many got each (status, Location). All are connected before the first one asks."""
    together = threading.Barrier(visitors)

    def visitor(number):
        with sites[number % len(sites)].connect() as connection:
            connection.connect()
            together.wait(60)
            return visit(connection, path)

    with ThreadPoolExecutor(visitors) as pool:
        return Counter(pool.map(visitor, range(visitors)))
