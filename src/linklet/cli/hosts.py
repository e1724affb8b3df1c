"""host block, host unblock, host list"""

from dataclasses import asdict
from typing import Annotated

import typer

from linklet.cli.context import JsonOption, open_client
from linklet.cli.output import as_json, print_list, print_records

commands = typer.Typer(help="Block, unblock and list the hosts that no link may lead to.")

_Host = Annotated[str, typer.Argument(help="A name, an IP address, or a URL on the host.")]


@commands.command()
def block(context: typer.Context, host: _Host, json: JsonOption = False) -> None:
    """Refuse new links to a host and its subdomains, and stop those that exist."""
    blocked = open_client(context).block_host(host)
    print(as_json(blocked) if json else blocked.host)


@commands.command()
def unblock(context: typer.Context, host: _Host) -> None:
    """Let the links to a host work again."""
    client = open_client(context)
    client.unblock_host(host)


@commands.command("list")
def list_hosts(context: typer.Context, json: JsonOption = False) -> None:
    """List the blocked hosts, newest first."""
    blocks = map(asdict, open_client(context).blocked_hosts())
    print_list(blocks, json, print_records, "No host is blocked. Try: linklet host block HOST")
