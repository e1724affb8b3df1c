"""links check"""

from collections import Counter
from typing import Annotated, get_args

import typer

from linklet.cli import options
from linklet.cli.context import ConfigOption, JsonOption, open_app, say
from linklet.cli.output import as_json
from linklet.links.health import Checked, Verdict
from linklet.models.account import FIRST_ADMIN

commands = typer.Typer()


@commands.command()
def check(
    context: typer.Context,
    links: Annotated[
        list[str] | None, typer.Argument(help="Short URLs or codes.", show_default="all")
    ] = None,
    tag: options.WithTag = None,
    json: JsonOption = False,
    config: ConfigOption = None,
) -> None:
    """Find and flag dead destinations. Print all that are not alive; exit with 1 if any is dead.

    Protected, limited and ended links are left out.
    """
    counts: Counter[str] = Counter()

    def report(one: Checked) -> None:
        counts[one.verdict] += 1
        if one.verdict != "alive":
            line = "\t".join((one.verdict, one.short_url, one.url, one.reason))
            print(as_json(one) if json else line, flush=True)

    with open_app(context) as app:
        app.checker.check(FIRST_ADMIN, report, links or (), tag)
    if counts:
        say(", ".join(f"{counts[verdict]:,} {verdict}" for verdict in get_args(Verdict)))
    else:
        say("Nothing to check: only live http and https links with no password or limit are.")
    if counts["dead"]:
        raise typer.Exit(1)
