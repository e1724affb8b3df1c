import random
import secrets
from contextlib import closing

import pytest

from tests.support.forker import Forker
from tests.support.site import Site, outer_environment


@pytest.fixture(scope="package", autouse=True)
def _cheap_starts(_quick_starts):
    """Even under --full, where hundreds of starts would spend their time on imports."""
    if Site.forker:
        yield
        return
    with closing(Forker(outer_environment())) as Site.forker:
        yield
    Site.forker = None


@pytest.fixture
def rng(request, is_full):
    """A seed repeats the choices. Where each process is at a given moment is up to the machine."""
    seed = request.config.getoption("--seed")
    if seed is None:
        seed = secrets.randbelow(1_000_000) if is_full else 1
    print(f"Repeat with --seed {seed}")
    return random.Random(seed)
