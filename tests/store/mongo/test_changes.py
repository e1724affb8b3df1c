from datetime import UTC, datetime, timedelta

import pytest

from tests.store.records import add, edit


def test_an_entry_that_appears_after_a_later_one_is_heard(mongod, store):
    feed = store.changes()
    edit(store, add(store, "later"), title="New")
    assert feed.poll() == ["later"]
    [later] = mongod.database.changes.find()
    mongod.database.changes.insert_one(
        {"codes": ["earlier"], "at": later["at"] - timedelta(seconds=2)}
    )
    assert feed.poll() == ["earlier"]
    assert feed.poll() == []


@pytest.mark.parametrize("count", [2000, 12_000])
def test_a_flood_of_changes_empties_a_cache_once(mongod, store, count):
    feed = store.changes()
    now = datetime.now(UTC)
    mongod.database.changes.insert_many({"codes": [f"c{n}"], "at": now} for n in range(count))
    assert feed.poll() is None
    assert feed.poll() == []
