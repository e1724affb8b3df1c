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
    aliases,
    backup,
    bulk,
    checks,
    copy,
    doctor,
    exporting,
    gc,
    hosts,
    importing,
    invitations,
    keys,
    links,
    qr,
    serve,
    shorten,
    stats,
    steering,
    trash,
    users,
    versions,
    webhooks,
)
from linklet.cli.context import ConfigOption, complain

cli = typer.Typer(
    help="A self-hosted URL shortener. Start with: linklet serve",
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)
for group in (serve, shorten, links, aliases, versions, steering, qr, stats, gc, copy, backup):
    cli.add_typer(group.commands)
cli.add_typer(doctor.commands)
cli.add_typer(importing.commands)
cli.add_typer(exporting.commands)
bulk.link_commands.add_typer(checks.commands)
cli.add_typer(bulk.link_commands, name="links")
cli.add_typer(bulk.tag_commands, name="tags")
cli.add_typer(trash.commands, name="trash")
cli.add_typer(keys.commands, name="key")
cli.add_typer(hosts.commands, name="host")
cli.add_typer(users.commands, name="user")
cli.add_typer(invitations.commands, name="invitation")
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
        shorten.shorten(context, minify)
    elif expand is not None:
        shorten.expand(context, expand)
    elif version:
        print(f"linklet {VERSION}", flush=True)


def main() -> None:
    # Collecting what the imports made would take a sixth of a short command's time.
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
        # An ordinary exit would try the failed output again.
        os._exit(1)
