import re
from contextlib import closing
from importlib.util import find_spec

import pytest

from tests.fuzz.children import run_capped
from tests.fuzz.targets import TARGETS, fuzz

each_target = pytest.mark.parametrize("kind", TARGETS, ids=lambda kind: kind.__name__.lower())


@each_target
def test_the_seeds_hold(kind, tmp_path):
    with closing(kind(tmp_path)) as target:
        for data in kind.seeds:
            target(data)


@pytest.mark.scaled
@pytest.mark.skipif(not find_spec("atheris"), reason="Atheris needs x86-64 Linux, Python 3.11-3.13")
@each_target
def test_what_grows_from_the_seeds_holds(kind, tmp_path, is_full, seed):
    seconds = 20 if is_full else 0.25
    runs = int(kind.pace * seconds)
    printed = run_capped(tmp_path, int(60 + 10 * seconds), fuzz, kind, runs, seed)
    assert f"Done {runs} runs" in printed
    # Without branches to count, the search would be blind.
    assert int(re.findall(r"cov: (\d+)", printed)[-1]) > 20
