"""The admin's pages of users and invitations."""

from functools import partial
from typing import Annotated
from urllib.parse import quote

from fastapi import APIRouter, Form, Request
from starlette.responses import Response

from linklet.core.account import FIRST_ADMIN_ID, User
from linklet.core.account_fields import NewInvitation
from linklet.core.account_views import OneTimeLink, Role, UserInfo
from linklet.web.context import app_of, form_user, signed_in_user
from linklet.web.forms import MENDABLE, Text, go_to, shown_again
from linklet.web.rendering import render

router = APIRouter(include_in_schema=False)


@router.get("/-/admin/users")
def users_page(request: Request, name: str = "", cursor: str = "") -> Response:
    user = signed_in_user(request)
    if name:
        return _back_to(request, app_of(request).administration.account(user, name).name)
    return _users(request, user, cursor)


@router.post("/-/admin/users")
def add_user_in_page(
    request: Request, name: Text = "", role: Annotated[Role, Form()] = "member", csrf: Text = ""
) -> Response:
    user = form_user(request, csrf)
    try:
        added, link = app_of(request).administration.add(user, name, role)
    except MENDABLE as error:
        return shown_again(error, partial(_users, request, user), name=name)
    return _user(request, user, added.name, link)


@router.get("/-/admin/users/{name}")
def managed_user_page(request: Request, name: str) -> Response:
    return _user(request, signed_in_user(request), name)


@router.post("/-/admin/users/{name}")
def edit_user_in_page(
    request: Request,
    name: str,
    role: Annotated[Role | None, Form()] = None,
    disabled: Annotated[bool | None, Form()] = None,
    csrf: Text = "",
) -> Response:
    edited = app_of(request).administration.edit(form_user(request, csrf), name, role, disabled)
    return _back_to(request, edited.name)


@router.post("/-/admin/users/{name}/reset")
def reset_password_in_page(request: Request, name: str, csrf: Text = "") -> Response:
    user = form_user(request, csrf)
    return _user(request, user, name, app_of(request).administration.reset(user, name))


@router.post("/-/admin/users/{name}/delete")
def delete_user_in_page(request: Request, name: str, csrf: Text = "") -> Response:
    app_of(request).administration.delete(form_user(request, csrf), name)
    return go_to(request, "/-/admin/users")


@router.post("/-/admin/users/{name}/keys/{key_id}/revoke")
def revoke_user_key_in_page(request: Request, name: str, key_id: str, csrf: Text = "") -> Response:
    app_of(request).administration.revoke_key(form_user(request, csrf), name, key_id)
    return _back_to(request, name)


@router.get("/-/admin/invitations")
def invitations_page(request: Request) -> Response:
    return _invitations(request, signed_in_user(request))


@router.post("/-/admin/invitations")
def invite_in_page(request: Request, note: Text = "", csrf: Text = "") -> Response:
    user = form_user(request, csrf)
    try:
        link = app_of(request).registration.invite(user, NewInvitation.parse({"note": note}))
    except MENDABLE as error:
        return shown_again(error, partial(_invitations, request, user), note=note)
    return _invitations(request, user, link=link)


@router.post("/-/admin/invitations/{invitation_id}/revoke")
def revoke_invitation_in_page(request: Request, invitation_id: str, csrf: Text = "") -> Response:
    app_of(request).registration.revoke(form_user(request, csrf), invitation_id)
    return go_to(request, "/-/admin/invitations")


def _users(
    request: Request, user: User, cursor: str = "", name: str = "", error: object = None
) -> Response:
    page = app_of(request).administration.page(user, cursor=cursor)
    return render(request, "users.html", user=user, page=page, name=name, error=error)


def _user(request: Request, user: User, name: str, link: OneTimeLink | None = None) -> Response:
    app = app_of(request)
    account = app.administration.account(user, name)
    return render(
        request,
        "managed_user.html",
        user=user,
        info=UserInfo.of(account),
        is_own=account.id == user.id,
        is_first=account.id == FIRST_ADMIN_ID,
        keys=app.accounts.keys_of(account.user),
        link=link,
    )


def _invitations(request: Request, user: User, **values: object) -> Response:
    registration = app_of(request).registration
    values = {"link": None, "note": "", "mode": registration.mode} | values
    invitations = registration.invitations(user)
    return render(request, "invitations.html", user=user, invitations=invitations, **values)


def _back_to(request: Request, name: str) -> Response:
    return go_to(request, f"/-/admin/users/{quote(name, safe='')}")
