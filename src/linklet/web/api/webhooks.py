"""/api/v1/admin/webhooks"""

from fastapi import Request

from linklet.base.validation import Model
from linklet.models.webhooks import Webhook
from linklet.web.api.routing import account_router, caller, problems
from linklet.web.context import app_of
from linklet.webhooks.subscriptions import NewWebhook

# It needs the `account` scope: a webhook sees every link, and outlives the key that added it.
router = account_router("webhooks")


class WebhookList(Model):
    items: list[Webhook]


@router.get("/admin/webhooks")
def list_webhooks(request: Request) -> WebhookList:
    """Every webhook and how its deliveries are going, oldest first."""
    return WebhookList(items=app_of(request).webhooks.list(caller(request)))


@router.post("/admin/webhooks", status_code=201, responses=problems(409))
def add_webhook(request: Request, fields: NewWebhook) -> Webhook:
    """Have events posted to a URL. Only this reply has the secret that signs them."""
    return app_of(request).webhooks.add(caller(request), fields)


@router.post("/admin/webhooks/{webhook_id}/retry", status_code=204, responses=problems(404))
def retry_webhook(request: Request, webhook_id: str) -> None:
    """Send what is waiting now, and switch the webhook on if it is off."""
    app_of(request).webhooks.retry(caller(request), webhook_id)


@router.delete("/admin/webhooks/{webhook_id}", status_code=204, responses=problems(404))
def remove_webhook(request: Request, webhook_id: str) -> None:
    """Remove a webhook. Its pending events are never sent."""
    app_of(request).webhooks.remove(caller(request), webhook_id)
