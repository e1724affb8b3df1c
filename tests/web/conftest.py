import pytest

from tests.support.site import Site


@pytest.fixture(scope="session")
def running_site(tmp_path_factory):
    with Site(tmp_path_factory.mktemp("site")) as site:
        # One server starts from nothing, as a user's does.
        site.forker = None
        yield site.start()


@pytest.fixture
def site(running_site):
    """One server for many tests, so each uses codes and tags of its own. It must log nothing."""
    before = running_site.log
    yield running_site
    assert running_site.log.removeprefix(before) == ""


@pytest.fixture
def api(site):
    return site.api


@pytest.fixture
def unchanged(api):
    """Fails the test if it makes, edits or deletes one of the newest links."""

    def newest():
        links = api.get("/links").json()["items"]
        return [(link["code"], link["url"], link["title"], link["tags"]) for link in links]

    before = newest()
    yield
    assert newest() == before
