"""What an operator sees of a wrong address."""

from urllib.parse import quote

import pytest

from tests.support.site import free_port

URL = "https://example.com/"
PASSWORD = "hun#[ter2"


@pytest.fixture(scope="module")
def host(mongod):
    """A server on which `me` has PASSWORD."""
    admin = mongod.database.client.admin
    admin.command("createUser", "me", pwd=PASSWORD, roles=["root"])
    yield mongod.server.host
    admin.command("dropUser", "me")


@pytest.mark.parametrize(
    ("address", "cause"),
    [
        ("me:hunter2@{host}/linklet?authSource=admin", "Authentication failed"),
        ("me:hunter2@127.0.0.1:{unused_port}/linklet", "Connection refused"),
        ("me:hunter2@127.0.0.1:99999/linklet", "Port must be"),
        ("me:hunter2@/linklet", "Empty host"),
        ("me:hunter2@{host}/my.links", "cannot have a dot"),
        ("me:hunter2@{host}/linklet?tsl=true", "option 'tsl'"),
        ("me:hunter2@{host}/linklet?tls=true&tlsCAFile=missing.pem", "option 'tlsCAFile'"),
        ("me:hun/ter2@{host}/linklet", "/ as %2F"),
        ("me:hun?ter2@{host}/linklet", "? as %3F"),
        ("me:hun@ter2@{host}/linklet", "@ as %40"),
        ("me:hun%ter2@{host}/linklet", "must be escaped"),
    ],
)
def test_a_wrong_address_gives_one_line_with_no_password(new_site, host, address, cause):
    site = new_site(store="mongodb://" + address.format(host=host, unused_port=free_port()))
    result = site.run("shorten", URL, check=False)
    [line] = result.stderr.splitlines()
    assert (result.returncode, result.stdout) == (1, "")
    assert cause in line
    assert len(line) < 200
    assert "hun" not in line
    assert "ter2" not in line


@pytest.mark.parametrize("password", [PASSWORD, quote(PASSWORD)])
def test_the_place_of_a_new_store_is_told_with_no_password(new_site, mongod, host, password):
    mongod.empty(set_up=False)
    site = new_site(store=f"mongodb://me:{password}@{host}/linklet?authSource=admin")
    assert site.run("shorten", URL).stderr == f"Created a new store at mongodb://{host}/linklet\n"
