"""webhook add, webhook list, webhook retry, webhook remove"""

from dataclasses import asdict
from typing import Annotated

import typer

from linklet.cli.context import ConfigOption, JsonOption, open_app, say
from linklet.cli.output import as_json, print_records
from linklet.models.account import FIRST_ADMIN
from linklet.models.webhooks import EVENT_TYPES
from linklet.webhooks.subscriptions import NewWebhook

commands = typer.Typer(help="Add, list and remove the URLs that are told of links and visits.")

_Id = Annotated[str, typer.Argument(metavar="ID", help="As `webhook list` shows it.")]


@commands.command()
def add(
    context: typer.Context,
    url: Annotated[str, typer.Argument(help="Where the events are posted.")],
    events: Annotated[
        list[str] | None,
        typer.Option(
            "--event",
            metavar="EVENT",
            help=f"One of {', '.join(EVENT_TYPES)}. Repeat it for more.",
            show_default="all",
        ),
    ] = None,
    json: JsonOption = False,
    config: ConfigOption = None,
) -> None:
    """Add a webhook, and print the secret that signs its messages. It is shown once."""
    fields = NewWebhook.parse({"url": url, "events": events or EVENT_TYPES})
    with open_app(context) as app:
        webhook = app.webhooks.add(FIRST_ADMIN, fields)
    print(as_json(webhook) if json else webhook.secret)


@commands.command("list")
def list_webhooks(
    context: typer.Context, json: JsonOption = False, config: ConfigOption = None
) -> None:
    """List the webhooks and how their deliveries are going, oldest first."""
    with open_app(context) as app:
        records = [asdict(one) for one in app.webhooks.list(FIRST_ADMIN)]
    if not (records or json):
        say("No webhooks yet. Try: linklet webhook add URL")
    hidden = () if json else ("secret", "created_at")
    print_records(({k: v for k, v in one.items() if k not in hidden} for one in records), json)


@commands.command()
def retry(context: typer.Context, webhook_id: _Id, config: ConfigOption = None) -> None:
    """Have the server send what is waiting now, and switch the webhook on if it is off."""
    with open_app(context) as app:
        app.webhooks.retry(FIRST_ADMIN, webhook_id)


@commands.command()
def remove(context: typer.Context, webhook_id: _Id, config: ConfigOption = None) -> None:
    """Remove a webhook. What is waiting for it is never sent."""
    with open_app(context) as app:
        app.webhooks.remove(FIRST_ADMIN, webhook_id)
