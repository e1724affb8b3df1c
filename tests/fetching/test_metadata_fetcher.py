import pytest

from linklet.base.errors import Conflict, Gone, NotFound, TooManyRequests
from linklet.fetching import metadata_fetcher
from tests.support.cast import ADMIN, OUTSIDER, OWNER, listed, shorten, update
from tests.support.destination import FETCHING, Destination
from tests.support.waiting import eventually

BODY = b"<title>Lunch</title>"


@pytest.fixture
def mock():
    with Destination() as destination:
        yield destination


@pytest.fixture
def app(open_app):
    return open_app(**FETCHING)


def make(app, url, **fields):
    return app.store.links.find(shorten(app, url, **fields).code)


def result(app, link):
    eventually(lambda: not app.metadata_fetcher.pending)
    stored = app.store.links.find(link.code)
    return stored.title, stored.extras.can_be_framed


def fetch(app, link, **options):
    app.metadata_fetcher.request(link, **options)
    return result(app, link)


def test_a_fetch_gives_a_title_that_can_be_searched_and_is_no_edit(open_app, mock):
    app = open_app(**FETCHING, split_urls=True)
    headers = {"content-type": "text/html; charset=windows-1251"}
    link = make(app, mock.page("/", "<title>Обед</title>".encode("cp1251"), headers=headers))
    assert fetch(app, link) == ("Обед", True)
    assert listed(app, query="обед") == [link.code]
    assert shorten(app, link.url).code == link.code


def test_a_typed_title_is_kept(app, mock):
    link = make(app, mock.page("/", BODY, headers={"x-frame-options": "deny"}), title="Mine")
    assert fetch(app, link) == ("Mine", False)


def test_a_failure_is_recorded_and_repeated_only_on_request(app, mock):
    link = make(app, mock.raw("/", lambda send: None))
    assert fetch(app, link) == (None, False)
    mock.page("/", BODY)
    assert fetch(app, link) == (None, False)
    assert len(mock.requests) == 1
    assert fetch(app, link, again=True) == ("Lunch", True)


def test_while_a_destination_is_silent_there_is_one_fetch_and_an_edit_is_kept(app, mock):
    link = make(app, mock.page("/", BODY, held=True))
    for _ in range(10):
        app.metadata_fetcher.request(link, again=True)
    eventually(lambda: mock.requests)
    update(app, link.code, title="Mine", tags=["food"])
    mock.released.set()
    assert result(app, link) == ("Mine", True)
    assert app.links.get(OWNER, link.code).tags == ["food"]
    assert len(mock.requests) == 1


def test_a_late_result_goes_to_neither_a_new_destination_nor_a_new_link(app, mock):
    url = mock.page("/", BODY, held=True)
    moved, replaced = make(app, url), make(app, url, code="menu")
    for link in (moved, replaced):
        app.metadata_fetcher.request(link)
    eventually(lambda: len(mock.requests) == 2)
    update(app, moved.code, url=mock.page("/new"))
    app.links.delete(OWNER, "menu")
    make(app, url, code="menu")
    mock.released.set()
    assert result(app, moved) == result(app, replaced) == (None, None)


def test_a_new_destination_clears_what_was_fetched_but_no_typed_title(app, mock):
    url, new = mock.page("/", BODY), mock.page("/new")
    plain, retitled, confirmed = links = [make(app, url, reuse=False) for _ in range(3)]
    for link in links:
        fetch(app, link)
    update(app, plain.code, tags=["food"])
    assert result(app, plain) == ("Lunch", True)
    update(app, plain.code, url=new)
    update(app, retitled.code, title="Mine")
    update(app, retitled.code, url=new)
    update(app, confirmed.code, url=new, title="Lunch")
    assert [result(app, link) for link in links] == [(None, None), ("Mine", None), ("Lunch", None)]


def test_the_queue_is_bounded_and_what_does_not_fit_is_left_for_later(app, mock, monkeypatch):
    monkeypatch.setattr(metadata_fetcher, "MAX_PENDING", 6)
    url = mock.page("/", BODY, held=True)
    links = [make(app, url, reuse=False) for _ in range(7)]
    for link in links:
        app.metadata_fetcher.request(link)
    with pytest.raises(TooManyRequests):
        app.metadata_fetcher.request_as(OWNER, links[6].code)
    eventually(lambda: len(mock.requests) == metadata_fetcher.THREADS)
    mock.released.set()
    assert [result(app, link) for link in links] == [("Lunch", True)] * 6 + [(None, None)]
    assert fetch(app, links[6]) == ("Lunch", True)


def test_only_the_owner_or_an_admin_asks_and_not_for_a_blocked_link(app, mock):
    link = make(app, mock.page("/", BODY))
    with pytest.raises(NotFound):
        app.metadata_fetcher.request_as(OUTSIDER, link.code)
    app.blocklist.block(ADMIN, "127.0.0.1")
    with pytest.raises(Gone):
        app.metadata_fetcher.request_as(OWNER, link.code)
    assert fetch(app, link) == (None, None)
    app.blocklist.unblock(ADMIN, "127.0.0.1")
    app.metadata_fetcher.request_as(ADMIN, link.code)
    assert result(app, link) == ("Lunch", True)


def test_with_fetch_pages_off_nothing_is_fetched_or_recorded(open_app, mock):
    app = open_app(fetch_networks="127.0.0.1")
    link = make(app, mock.page("/", BODY))
    assert fetch(app, link) == (None, None)
    with pytest.raises(Conflict, match="fetch_pages"):
        app.metadata_fetcher.request_as(OWNER, link.code)


def test_a_store_that_is_down_is_logged_and_not_raised(app, mock, caplog):
    link = make(app, mock.page("/", BODY))
    app.store.close()
    app.metadata_fetcher.request(link)
    eventually(lambda: not app.metadata_fetcher.pending)
    assert "not recorded" in caplog.text
