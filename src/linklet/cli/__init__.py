"""The `linklet` command. Results go to standard output, and all else to standard error."""

import io
import os
import sys
from gc import freeze
from typing import Annotated

import typer

from linklet.base.errors import LinkletError
from linklet.base.version import VERSION
from linklet.cli import (
    backup,
    bulk,
    codes,
    hosts,
    importing,
    keys,
    links,
    maintenance,
    serve,
    stats,
    targeting,
    trash,
    users,
    webhooks,
)
from linklet.cli.context import ConfigOption, complain
from linklet.cli.root import RootCommand

cli = typer.Typer(
    cls=RootCommand,
    help="A self-hosted URL shortener. Start with: linklet serve",
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)
for group in (serve, links, codes, targeting, stats, importing, backup, maintenance):
    cli.add_typer(group.commands)
cli.add_typer(bulk.link_commands, name="links")
cli.add_typer(bulk.tag_commands, name="tags")
cli.add_typer(trash.commands, name="trash")
cli.add_typer(keys.commands, name="key")
cli.add_typer(hosts.commands, name="host")
cli.add_typer(users.user_commands, name="user")
cli.add_typer(users.invitation_commands, name="invitation")
cli.add_typer(webhooks.commands, name="webhook")


@cli.callback(invoke_without_command=True)
def _options(
    context: typer.Context,
    minify: Annotated[str | None, typer.Option(metavar="URL", help="The same as shorten.")] = None,
    expand: Annotated[
        str | None, typer.Option(metavar="SHORT_URL", help="The same as expand.")
    ] = None,
    version: Annotated[bool, typer.Option("--version", help="Print the version.")] = False,
    config: ConfigOption = None,
) -> None:
    actions = [minify is not None, expand is not None, version, bool(context.invoked_subcommand)]
    if sum(actions) != 1:
        context.fail("Give one command, or one of --minify, --expand and --version.")
    if minify is not None:
        links.shorten(context, minify)
    elif expand is not None:
        links.expand(context, expand)
    elif version:
        print(f"linklet {VERSION}", flush=True)


def main() -> None:
    # Garbage-collecting the objects that imports made would take a sixth of a short command's time.
    freeze()
    if isinstance(sys.stdout, io.TextIOWrapper):
        # A code may be in any script, whatever the locale can spell.
        sys.stdout.reconfigure(encoding="utf-8")
    try:
        cli(sys.argv[1:] or ["--help"], prog_name="linklet")
    except LinkletError as error:
        complain(str(error))
        sys.exit(1)
    except OSError as error:
        complain(f"{error.filename or 'Input or output failed'}: {error.strerror}.")
        # An ordinary exit would flush, and so repeat the failed write.
        os._exit(1)
