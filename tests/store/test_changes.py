from tests.store.records import add, add_many, edit, remove
from tests.support.waiting import eventually


def heard(feed, count):
    """The first `count` or more distinct codes. A feed may repeat one."""
    codes = set()
    eventually(lambda: codes.update(feed.poll()) or len(codes) >= count)
    return codes


def test_a_feed_reports_what_another_process_updates_and_removes(store, other_store):
    edited, removed, _untouched = add_many(store, 3)
    feed = store.changes()
    edit(other_store, edited, title="New")
    remove(other_store, removed)
    assert heard(feed, 2) == {edited.code, removed.code}


def test_each_feed_hears_every_change(store):
    feeds = [store.changes(), store.changes()]
    edit(store, add(store, "Menu"), title="New")
    assert [heard(feed, 1) for feed in feeds] == [{"Menu"}, {"Menu"}]


def test_a_second_change_to_a_code_is_reported_too(store):
    feed = store.changes()
    link = edit(store, add(store), title="First")
    assert heard(feed, 1) == {"menu"}
    edit(store, link, title="Second")
    assert heard(feed, 1) == {"menu"}


def test_a_feed_is_empty_while_nothing_changes(store):
    feed = store.changes()
    assert feed.poll() == feed.poll() == []
