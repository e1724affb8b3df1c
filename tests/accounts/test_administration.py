import pytest

from linklet.base.errors import Conflict, Forbidden, NotFound
from tests.support.cast import ADMIN, PASSWORD


def test_a_member_is_refused_whether_or_not_the_name_exists(app):
    ana, admin = app.users.add("ana"), app.administration
    for name in "ana", "absent":
        for action, *more in [
            (admin.account,),
            (admin.add, "admin"),
            (admin.edit, "admin"),
            (admin.reset,),
            (admin.set_password, PASSWORD),
            (admin.delete,),
            (admin.keys,),
            (admin.revoke_key, "ci"),
        ]:
            with pytest.raises(Forbidden, match="Only an admin"):
                action(ana, name, *more)
    with pytest.raises(Forbidden):
        admin.page(ana)


def test_no_other_admin_can_take_over_or_remove_the_first(app):
    bo, admin = app.users.add("bo", admin=True), app.administration
    before = app.users.account(ADMIN.id)
    for action, *more in [
        (admin.edit, "member"),
        (admin.edit, None, True),
        (admin.reset,),
        (admin.set_password, PASSWORD),
        (admin.delete,),
    ]:
        with pytest.raises(Forbidden, match="first admin"):
            action(bo, "admin", *more)
    assert app.users.account(ADMIN.id) == before
    assert admin.reset(ADMIN, "admin")


def test_an_admin_cannot_skip_the_password_to_delete_their_own_account(app):
    with pytest.raises(Forbidden, match="password"):
        app.administration.delete(app.users.add("bo", admin=True), "bo")


def test_a_disabled_user_gets_no_link_or_use_of_one(app):
    _, link = app.administration.add(ADMIN, "ana", "member")
    app.administration.edit(ADMIN, "ana", disabled=True)
    with pytest.raises(Conflict, match="disabled"):
        app.administration.reset(ADMIN, "ana")
    with pytest.raises(NotFound):
        app.passwords.check_reset_link(link.token)


def test_users_come_in_pages_without_those_that_are_being_deleted(app):
    for name in "abcd":
        app.users.add(name)
    app.administration.delete(ADMIN, "b")
    first = app.administration.page(ADMIN, 3)
    last = app.administration.page(ADMIN, 3, first.next_cursor)
    assert [user.name for user in first.items + last.items] == ["admin", "a", "c", "d"]
    assert last.next_cursor is None
