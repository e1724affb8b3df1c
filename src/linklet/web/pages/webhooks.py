"""The admins' page of webhooks."""

from functools import partial
from typing import Annotated

from fastapi import Form, Request
from starlette.responses import Response

from linklet.models.account import Actor
from linklet.models.webhooks import EVENT_TYPES
from linklet.web.context import app_of, signed_in_user
from linklet.web.forms import CORRECTABLE, Flag, Text, ask_first, go_to, shown_again
from linklet.web.page_routes import page_router
from linklet.web.rendering import render
from linklet.webhooks.subscriptions import NewWebhook

router = page_router()
_PATH = "/-/admin/webhooks"


@router.get(_PATH)
def webhooks_page(request: Request) -> Response:
    return _page(request, signed_in_user(request))


@router.post(_PATH)
def add_webhook_in_page(
    request: Request,
    url: Text = "",
    events: Annotated[tuple[str, ...], Form()] = (),
) -> Response:
    user = signed_in_user(request)
    try:
        webhook = app_of(request).webhooks.add(
            user, NewWebhook.parse({"url": url, "events": events})
        )
    except CORRECTABLE as error:
        return shown_again(error, partial(_page, request, user), url=url, chosen=events)
    # Render the page directly: a redirect would put the secret in a URL.
    return _page(request, user, made=webhook.secret)


@router.post(_PATH + "/{webhook_id}/retry")
def retry_webhook_in_page(request: Request, webhook_id: str) -> Response:
    app_of(request).webhooks.retry(signed_in_user(request), webhook_id)
    return go_to(request, _PATH)


@router.post(_PATH + "/{webhook_id}/remove")
def remove_webhook_in_page(request: Request, webhook_id: str, sure: Flag = False) -> Response:
    webhooks, user = app_of(request).webhooks, signed_in_user(request)
    for one in () if sure else webhooks.list(user):
        if one.id == webhook_id:
            consequence = (
                "Its secret and the events that wait for it are lost. It cannot be undone."
            )
            question = f"Remove the webhook {one.url}?"
            return ask_first(request, user, question, consequence, "Remove", _PATH)
    webhooks.remove(user, webhook_id)
    return go_to(request, _PATH)


def _page(request: Request, user: Actor, **values: object) -> Response:
    values = {"made": None, "url": "", "chosen": EVENT_TYPES} | values
    webhooks = app_of(request).webhooks.list(user)
    return render(
        request, "webhooks.html", user=user, webhooks=webhooks, events=EVENT_TYPES, **values
    )
