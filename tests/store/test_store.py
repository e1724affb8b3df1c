import pytest

from linklet.core.errors import InvalidInput, StoreError
from tests.store.records import add


def test_only_the_first_opening_is_new_and_all_see_one_site(store, other_store):
    assert (store.is_new, other_store.is_new) == (True, False)
    assert (store.site_id, store.location) == (other_store.site_id, other_store.location)
    assert store.site_id.isalnum()


def test_data_outlives_closing(store, open_app):
    link = add(store)
    store.close()
    assert open_app().store.links.find("menu") == link


def test_a_closed_store_fails_and_does_not_look_empty(store):
    store.ping()
    store.close()
    for call in (store.ping, lambda: store.links.find("menu"), lambda: add(store)):
        with pytest.raises(StoreError):
            call()


def test_an_unknown_kind_of_store_is_refused_without_its_password(open_app):
    with pytest.raises(InvalidInput, match=r"^store: ") as refusal:
        open_app(store="postgres://me:hunter2@localhost/links")
    assert "hunter2" not in str(refusal.value)
