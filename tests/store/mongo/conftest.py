import pytest


@pytest.fixture
def store_address(mongod):
    return mongod.empty()
