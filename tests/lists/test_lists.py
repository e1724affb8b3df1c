import random

import pytest

from linklet.base.errors import Conflict, Forbidden, InvalidInput, NotFound
from linklet.base.ordering import MAX_KEY_BYTES
from tests.support.cast import (
    ADMIN,
    OTHER_URL,
    OUTSIDER,
    OWNER,
    SITE,
    URL,
    listed,
    shorten,
    update,
)


def make(app, *codes, published=False):
    list_id = app.lists.create(OWNER, "Reading", published).id
    for code in codes:
        app.lists.add(OWNER, list_id, shorten(app, code=code).code)
    return list_id


def shown(app, list_id, field="code", user=OWNER):
    return [getattr(item, field) for item in app.lists.get(user, list_id).items]


def test_a_list_is_named_renamed_and_deleted_and_its_links_stay(app, clock):
    first = make(app, "a")
    clock.now += 1
    second = app.lists.create(OWNER, "  To\n cook ")
    assert (second.name, second.published, second.items) == ("To cook", False, [])
    app.lists.update(OWNER, first, name="Read")
    assert [one.name for one in app.lists.owned_by(OWNER)] == ["To cook", "Read"]
    assert app.lists.owned_by(ADMIN) == []
    app.lists.delete(OWNER, first)
    with pytest.raises(NotFound):
        app.lists.get(OWNER, first)
    assert listed(app) == ["a"]


def test_any_inserts_and_moves_give_the_order_of_a_plain_list_and_write_one_row(app):
    list_id, model, rng = make(app), [], random.Random(1)
    codes = [shorten(app, code=code).code for code in "abcdefg"]
    for _ in range(60):
        code, position = rng.choice(codes), rng.randint(1, 9)
        rows, old = set(app.store.lists.items(list_id)), list(model)
        if code not in model:
            app.lists.add(OWNER, list_id, code, position)
        elif rng.random() < 0.5:
            app.lists.edit_item(OWNER, list_id, code, position)
        else:
            places = rng.randint(-3, 3)
            app.lists.shift(OWNER, list_id, code, places)
            position = max(1, model.index(code) + 1 + places)
        model = [one for one in model if one != code]
        model.insert(position - 1, code)
        assert shown(app, list_id) == model
        written = set(app.store.lists.items(list_id)) - rows
        assert [row.code for row in written] == ([] if model == old else [code])


def test_zigzag_moves_keep_the_order_and_short_keys(app):
    list_id, model, longest = make(app, *"abcdef"), list("abcdef"), 0
    # Each move lands between the two that were moved before it.
    for turn in range(140):
        code = model.pop(-2 if turn % 2 else 1)
        model.insert(3 if turn % 2 else 2, code)
        app.lists.edit_item(OWNER, list_id, code, model.index(code) + 1)
        items = app.store.lists.items(list_id)
        assert [item.code for item in items] == model
        longest = max(longest, *(len(item.key) for item in items))
    assert longest == MAX_KEY_BYTES


def test_a_link_is_in_a_list_once_and_adding_it_again_moves_or_labels_it(app):
    list_id = make(app, "a", "Menu", "c")
    for typed in ("menu", "/Menu", f"{SITE}/Menu", "localhost:8000/Menu+", " Menu. "):
        assert app.lists.add(OWNER, list_id, typed).code == "Menu"
    app.lists.add(OWNER, list_id, "Menu", label="Lunch")
    assert shown(app, list_id, "label") == [None, "Lunch", None]
    app.lists.add(OWNER, list_id, "Menu", 1)
    assert shown(app, list_id, "label") == ["Lunch", None, None]
    app.lists.edit_item(OWNER, list_id, "Menu", label="")
    app.lists.remove_item(OWNER, list_id, "a")
    assert (shown(app, list_id), shown(app, list_id, "label")) == (["Menu", "c"], [None, None])


def test_another_url_is_shortened_even_if_a_stranger_has_it_as_a_code(app):
    list_id = make(app, "setup.py")
    shorten(app, OTHER_URL, OUTSIDER, code="example.com", public=True)
    for typed in ("example.com", "https://example.com", "mailto:a@example.com", "/example.com"):
        app.lists.add(OWNER, list_id, typed)
    urls = [URL, "https://example.com/", "mailto:a@example.com", OTHER_URL]
    assert shown(app, list_id, "url") == urls
    assert shown(app, list_id, "state") == ["unlisted", "unlisted", "unlisted", "public"]


def test_bad_input_is_refused_by_name_and_changes_nothing(app):
    list_id, lists = make(app, "a"), app.lists
    before = lists.get(OWNER, list_id)
    for field, attempt in [
        ("name", lambda: lists.create(OWNER, " ")),
        ("name", lambda: lists.update(OWNER, list_id, "n" * 81, True)),
        ("link", lambda: lists.add(OWNER, list_id, " ")),
        ("link", lambda: lists.add(OWNER, list_id, "javascript:alert(1)")),
        ("link", lambda: lists.add(OWNER, list_id, "\ud800")),
        ("position", lambda: lists.add(OWNER, list_id, OTHER_URL, 0)),
        ("label", lambda: lists.add(OWNER, list_id, OTHER_URL, label="l" * 81)),
        ("position", lambda: lists.edit_item(OWNER, list_id, "a", -1)),
        ("label", lambda: lists.edit_item(OWNER, list_id, "a", label="\0")),
    ]:
        with pytest.raises(InvalidInput) as refusal:
            attempt()
        assert refusal.value.field == field
    for junk in ("b", "", "\ud800"):
        for change in (lists.edit_item, lists.remove_item):
            with pytest.raises(NotFound, match="has no link"):
                change(OWNER, list_id, junk)
        with pytest.raises(NotFound, match="no list"):
            lists.get(OWNER, junk)
    assert (lists.get(OWNER, list_id), listed(app)) == (before, ["a"])


def test_the_limits_are_named_and_a_full_list_can_still_be_arranged(app, monkeypatch):
    monkeypatch.setattr("linklet.lists.lists.MAX_LISTS", 1)
    monkeypatch.setattr("linklet.lists.lists.MAX_ITEMS", 2)
    list_id = make(app, "a", "b")
    with pytest.raises(Conflict, match="limit is 1 lists"):
        make(app)
    for link in (shorten(app, code="c").code, OTHER_URL):
        with pytest.raises(Conflict, match="limit is 2 links"):
            app.lists.add(OWNER, list_id, link)
    app.lists.add(OWNER, list_id, "b", 1)
    assert (shown(app, list_id), listed(app)) == (["b", "a"], ["c", "b", "a"])


@pytest.mark.parametrize(("published", "refusal"), [(False, NotFound), (True, Forbidden)])
def test_an_outsider_changes_nothing(app, published, refusal):
    list_id, lists = make(app, "a", "b", published=published), app.lists
    before = lists.get(OWNER, list_id)
    for change, *arguments in [
        (lists.update, "Mine", not published),
        (lists.add, OTHER_URL),
        (lists.edit_item, "a", 2),
        (lists.shift, "a", 1),
        (lists.remove_item, "a"),
        (lists.delete,),
    ]:
        with pytest.raises(refusal):
            change(OUTSIDER, list_id, *arguments)
    assert lists.get(OWNER, list_id) == before


def test_an_admin_can_take_things_down_but_show_nothing_in_the_owners_name(app):
    list_id = make(app, "a", "b", published=True)
    app.lists.remove_item(ADMIN, list_id, "a")
    app.lists.update(ADMIN, list_id, published=False)
    with pytest.raises(Forbidden, match="owner publishes"):
        app.lists.update(ADMIN, list_id, published=True)
    with pytest.raises(Forbidden, match="owner adds"):
        app.lists.add(ADMIN, list_id, OTHER_URL)
    assert (shown(app, list_id, user=ADMIN), app.lists.published_by(OWNER.id)) == (["b"], [])
    app.lists.delete(ADMIN, list_id)
    assert app.lists.owned_by(OWNER) == []


def test_publishing_shows_the_owners_unlisted_links_there_and_nowhere_else(app):
    list_id = make(app, "a")
    for published in (False, True, False):
        app.lists.update(OWNER, list_id, published=published)
        assert [one.id for one in app.lists.published_by(OWNER.id)] == [list_id] * published
        assert not app.links.record(OWNER, "a").public
        for stranger in (None, OUTSIDER):
            if published:
                assert shown(app, list_id, "url", stranger) == [URL]
            else:
                with pytest.raises(NotFound):
                    app.lists.get(stranger, list_id)


def test_a_strangers_link_is_listed_only_while_it_is_public(app):
    list_id = make(app, published=True)

    def refusal():
        with pytest.raises(InvalidInput) as error:
            app.lists.add(OWNER, list_id, "theirs")
        return str(error.value)

    when_missing = refusal()
    shorten(app, user=OUTSIDER, code="theirs", title="Theirs", public=True)
    app.lists.add(OWNER, list_id, "theirs")
    assert shown(app, list_id, "title", None) == ["Theirs"]
    update(app, "theirs", OUTSIDER, public=False, url=OTHER_URL)
    [item] = app.lists.get(OWNER, list_id).items
    assert (item.state, item.url, item.title) == ("unavailable", None, None)
    assert shown(app, list_id, user=None) == []
    assert refusal() == when_missing


def test_links_that_end_are_marked_for_the_owner_and_left_out_for_others(app, clock):
    list_id = make(app, "deleted", "expired", "live", published=True)
    app.links.delete(OWNER, "deleted")
    update(app, "expired", ttl=60)
    clock.now += 60
    assert shown(app, list_id, "state") == ["deleted", "expired", "unlisted"]
    assert shown(app, list_id, "url") == [None, None, URL]
    assert (shown(app, list_id, user=None), shown(app, list_id, "position", None)) == (
        ["live"],
        [1],
    )
    with pytest.raises(InvalidInput, match="it is expired"):
        app.lists.add(OWNER, list_id, "expired")
    app.lists.edit_item(OWNER, list_id, "expired", 3)
    app.lists.remove_item(OWNER, list_id, "deleted")
    assert shown(app, list_id) == ["live", "expired"]


def test_a_link_to_a_blocked_host_is_left_out_until_it_is_unblocked(app):
    list_id = make(app, "mine", published=True)
    app.lists.add(OWNER, list_id, shorten(app, user=OUTSIDER, public=True).code)
    app.blocklist.block(ADMIN, "example.com")
    assert shown(app, list_id, "state") == ["blocked", "unavailable"]
    assert shown(app, list_id, user=None) == []
    for link in ("mine", URL):
        with pytest.raises(InvalidInput, match="blocked"):
            app.lists.add(OWNER, list_id, link)
    app.blocklist.unblock(ADMIN, "example.com")
    assert shown(app, list_id, "url", None) == [URL, URL]


@pytest.mark.parametrize("order", ["ab", "ba"])
def test_a_new_link_with_an_old_code_inherits_nothing(app, order):
    list_id = make(app, *order, published=True)
    app.lists.edit_item(OWNER, list_id, "a", label="Old")
    app.links.delete(OWNER, "a")
    shorten(app, OTHER_URL, code="a")
    assert shown(app, list_id, user=None) == ["b"]
    app.lists.add(OWNER, list_id, "a")
    assert shown(app, list_id, "url", None) == [URL, OTHER_URL]
    assert shown(app, list_id, "label") == [None, None]


def test_a_disabled_users_lists_are_hidden_until_they_are_enabled(app):
    ana = app.users.add("ana")
    list_id = app.lists.create(ana, "Links", published=True).id
    app.users.set_disabled(ADMIN, ana.id, True)
    assert app.lists.published_by(ana.id) == []
    with pytest.raises(NotFound):
        app.lists.get(None, list_id)
    assert app.lists.get(ADMIN, list_id).published
    app.users.set_disabled(ADMIN, ana.id, False)
    assert app.lists.get(None, list_id).name == "Links"


def test_deleting_an_account_removes_its_lists_and_breaks_no_other(app):
    ana = app.users.add("ana")
    code = shorten(app, user=ana, public=True).code
    *hers, kept = [app.lists.create(user, "Links").id for user in (ana, ana, ADMIN)]
    for user, list_id in zip((ana, ana, ADMIN), (*hers, kept), strict=True):
        app.lists.add(user, list_id, code)
    app.deletion.delete(ana)
    assert app.lists.owned_by(ana) == []
    assert [app.store.lists.items(list_id) for list_id in hers] == [[], []]
    assert shown(app, kept, "state", ADMIN) == ["unavailable"]
