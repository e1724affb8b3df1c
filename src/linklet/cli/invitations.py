"""invitation create, invitation list, invitation revoke"""

from dataclasses import asdict
from typing import Annotated

import typer

from linklet.accounts.views import NewInvitation
from linklet.cli.context import ConfigOption, JsonOption, open_app, say
from linklet.cli.options import Ttl, given
from linklet.cli.output import as_json, print_records
from linklet.models.account import FIRST_ADMIN

commands = typer.Typer(help="Make, list and revoke invitations to register.")


@commands.command()
def create(
    context: typer.Context,
    note: Annotated[str, typer.Argument(help="Whom it is for.")] = "",
    ttl: Ttl = None,
    json: JsonOption = False,
    config: ConfigOption = None,
) -> None:
    """Print a link that makes one account, by default within 7 days."""
    fields = NewInvitation.parse(given(note=note, ttl=ttl))
    with open_app(context) as app:
        link = app.registration.invite(FIRST_ADMIN, fields)
    print(as_json(link) if json else link.url)


@commands.command("list")
def list_invitations(
    context: typer.Context, json: JsonOption = False, config: ConfigOption = None
) -> None:
    """List the unused invitations, oldest first."""
    with open_app(context) as app:
        invitations = app.registration.invitations(FIRST_ADMIN)
    if invitations or json:
        print_records(map(asdict, invitations), json)
    else:
        say("No unused invitations. Try: linklet invitation create")


@commands.command()
def revoke(
    context: typer.Context,
    invitation: Annotated[str, typer.Argument(metavar="ID", help="The invitation's id.")],
    config: ConfigOption = None,
) -> None:
    """Withdraw an invitation."""
    with open_app(context) as app:
        app.registration.revoke(FIRST_ADMIN, invitation)
