import pytest


@pytest.fixture
def store(app):
    return app.store


@pytest.fixture
def other_store(store, open_app):
    """The same data, as another process sees it."""
    return open_app().store
