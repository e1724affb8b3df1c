"""host block, host unblock, host list"""

from typing import Annotated

import typer

from linklet.cli.context import ConfigOption, JsonOption, open_app, say
from linklet.cli.output import as_json, print_table
from linklet.models.account import FIRST_ADMIN

commands = typer.Typer(help="Block, unblock and list the hosts that no link may lead to.")

_Host = Annotated[str, typer.Argument(help="A name, an IP address, or a URL on the host.")]


@commands.command()
def block(
    context: typer.Context, host: _Host, json: JsonOption = False, config: ConfigOption = None
) -> None:
    """Refuse new links to a host and its subdomains, and stop those that exist."""
    with open_app(context) as app:
        blocked = app.blocklist.block(FIRST_ADMIN, host)
    print(as_json(blocked) if json else blocked.host)


@commands.command()
def unblock(context: typer.Context, host: _Host, config: ConfigOption = None) -> None:
    """Let the links to a host work again."""
    with open_app(context) as app:
        app.blocklist.unblock(FIRST_ADMIN, host)


@commands.command("list")
def list_hosts(
    context: typer.Context, json: JsonOption = False, config: ConfigOption = None
) -> None:
    """List the blocked hosts, newest first."""
    with open_app(context) as app:
        blocks = app.blocklist.list(FIRST_ADMIN)
    if json:
        for one in blocks:
            print(as_json(one))
    elif blocks:
        print_table(("host", "blocked_at"), [(one.host, one.blocked_at) for one in blocks])
    else:
        say("No host is blocked. Try: linklet host block HOST")
