import pytest

from linklet.base.errors import Conflict, Forbidden, InvalidInput, NotFound, Unauthorized
from tests.store.threads import at_once
from tests.support.cast import ADMIN


def test_a_name_is_found_and_taken_in_any_spelling(app):
    user = app.users.add("Straße")
    for spelling in (
        "straße",
        "STRASSE",
        "Ｓｔｒａｓｓｅ",
        "𝐒trasse",
        "stra\u200bsse",
        " strasse ",
    ):
        assert app.users.named(spelling) == user
    for other in ("strase", "", "\ud800", "a\0", "x" * 100_000):
        assert app.users.named(other) is None
    with pytest.raises(Conflict, match="taken"):
        app.users.add("ＳＴＲＡＳＳＥ")
    assert app.users.named("Admin") == ADMIN


@pytest.mark.parametrize("store_address", ["sqlite"], indirect=True)
def test_a_name_is_one_visible_word_of_any_script(app):
    for name in ("a", "Ana.b-c_2", "지도", "Олег", "हिन्दी", "x" * 32):
        assert app.users.add(name).name == name
    for name in (
        "",
        "a b",
        "a/b",
        "-a",
        "a.",
        "a:",
        "<b>",
        "\u3164",
        "аdmin",
        "Anonymous",
        "y" * 33,
    ):
        with pytest.raises(InvalidInput, match="name"):
            app.users.add(name)


def test_parallel_claims_of_a_name_make_one_user(app, open_app):
    apps = app, open_app()
    results = at_once(12, lambda n: apps[n % 2].users.add(("ana", "ANA")[n % 2]))
    [user] = [result for result in results if not isinstance(result, Conflict)]
    assert app.users.by_ids(range(20)) == {ADMIN.id: ADMIN, user.id: user}


def test_a_disabled_user_keeps_the_name_and_their_keys_stop(app):
    user = app.users.add("ana")
    key = app.authenticator.create_key(user, "ci")
    assert app.users.set_disabled(ADMIN, user.id, True) == app.users.named("ana")
    assert app.users.named("ana").disabled
    with pytest.raises(Unauthorized):
        app.authenticator.user_of_key(key)
    app.users.set_disabled(ADMIN, user.id, False)
    assert app.authenticator.user_of_key(key) == user


def test_only_an_admin_disables_and_never_the_first_admin(app):
    user = app.users.add("ana")
    for actor, target in (user, user), (ADMIN, ADMIN):
        with pytest.raises(Forbidden):
            app.users.set_disabled(actor, target.id, True)
    with pytest.raises(NotFound):
        app.users.set_disabled(ADMIN, 0, True)
