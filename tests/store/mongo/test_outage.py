from contextlib import suppress

import pytest

from linklet.base.errors import StoreError
from tests.store.records import add
from tests.support.waiting import eventually


def answers(store):
    with suppress(StoreError):
        store.ping()
        return True


def test_after_one_call_has_waited_in_vain_the_next_do_not_try(mongod, store):
    with mongod.server.hung():
        with pytest.raises(StoreError) as first:
            store.ping()
        for call in (store.ping, lambda: store.accounts.find_token("digest")):
            with pytest.raises(StoreError) as later:
                call()
            assert (str(later.value), later.value.__cause__) == (str(first.value), None)
    eventually(lambda: answers(store))
    assert store.accounts.find_token("digest") is None


def test_a_write_to_a_hung_server_is_ended_by_the_missed_heartbeat(mongod, store):
    add(store, "first")
    with mongod.server.hung(), pytest.raises(StoreError, match="cancelled"):
        add(store, "second")
    eventually(lambda: answers(store))
