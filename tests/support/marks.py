import pytest


def long(value):
    """A parameter that runs only in `make torture`."""
    return pytest.param(value, marks=pytest.mark.long)


mongod_is_long = pytest.mark.parametrize("store_address", ["sqlite", long("mongod")], indirect=True)
