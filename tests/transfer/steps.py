"""Act at a step of a copy, a backup or a restore."""

import pytest

from_sqlite = pytest.mark.parametrize("store_address", ["sqlite"], indirect=True)
from_mongod = pytest.mark.parametrize("store_address", ["mongod"], indirect=True)


class Stopped(Exception):
    pass


def at(step, action):
    """A progress callback that acts when a step begins."""
    return lambda name, done, total: name == step and not done and action()


def quietly(step, done, total):
    pass


def stop():
    raise Stopped
