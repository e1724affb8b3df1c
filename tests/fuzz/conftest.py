import os

import pytest


@pytest.fixture
def seed():
    """Fixed, so that a run can be repeated. Set FUZZ_SEED to look elsewhere."""
    return int(os.environ.get("FUZZ_SEED", "1"))
