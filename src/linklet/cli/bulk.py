"""links tag, untag, disable, enable, delete and move; tags rename and merge"""

from typing import Annotated

import typer

from linklet.cli import options
from linklet.cli.context import ConfigOption, JsonOption, complain, open_app, say
from linklet.cli.output import as_json, as_text
from linklet.core.account import FIRST_ADMIN
from linklet.core.bulk import Action, BulkItem, BulkJob

link_commands = typer.Typer(help="Work on many links at once.")
tag_commands = typer.Typer(help="Rename and merge tags.")

_Query = Annotated[
    str | None, typer.Option("--query", "-q", help="Only links with these words, as in list.")
]
_Flagged = Annotated[bool, typer.Option("--flagged", help="Only dead or failing links.")]
_All = Annotated[bool, typer.Option("--all", help="Every link, in place of a filter.")]
_DryRun = Annotated[bool, typer.Option("--dry-run", help="Print the same, and change nothing.")]


def _add_tagging(action: Action, summary: str) -> None:
    @link_commands.command(action, help=summary)
    def command(
        context: typer.Context,
        tags: Annotated[list[str], typer.Argument(help="One or more tags.")],
        query: _Query = None,
        tag: options.WithTag = None,
        flagged: _Flagged = False,
        every: _All = False,
        dry_run: _DryRun = False,
        json: JsonOption = False,
        config: ConfigOption = None,
    ) -> None:
        where = {"q": query, "tag": tag, "flagged": flagged, "all": every}
        _run(context, action, dry_run, json, tags=tags, **where)


def _add_plain(action: Action, summary: str) -> None:
    @link_commands.command(action, help=summary)
    def command(
        context: typer.Context,
        query: _Query = None,
        tag: options.WithTag = None,
        flagged: _Flagged = False,
        every: _All = False,
        dry_run: _DryRun = False,
        json: JsonOption = False,
        config: ConfigOption = None,
    ) -> None:
        _run(context, action, dry_run, json, q=query, tag=tag, flagged=flagged, all=every)


_add_tagging("tag", "Add tags to the links that match.")
_add_tagging("untag", "Take tags off the links that match.")
_add_plain("disable", "Switch off the links that match.")
_add_plain("enable", "Switch on the links that match.")
_add_plain("delete", "Delete the links that match, and their figures.")


@link_commands.command()
def move(
    context: typer.Context,
    from_host: Annotated[str, typer.Argument(help="Exactly this host, not its subdomains.")],
    to_host: Annotated[str, typer.Argument(help="The host to take its place.")],
    query: _Query = None,
    tag: options.WithTag = None,
    flagged: _Flagged = False,
    dry_run: _DryRun = False,
    json: JsonOption = False,
    config: ConfigOption = None,
) -> None:
    """Point the links that lead to one host at another. The rest of each URL stays."""
    where = {"q": query, "tag": tag, "flagged": flagged}
    _run(context, "move", dry_run, json, from_host=from_host, to_host=to_host, **where)


@tag_commands.command()
def rename(
    context: typer.Context,
    old: Annotated[str, typer.Argument(help="The tag, in any case.")],
    new: Annotated[str, typer.Argument(help="Its new name. If that is in use, the two merge.")],
    dry_run: _DryRun = False,
    json: JsonOption = False,
    config: ConfigOption = None,
) -> None:
    """Rename a tag on every link."""
    _run(context, "rename_tags", dry_run, json, tags=[old], to_tag=new)


@tag_commands.command()
def merge(
    context: typer.Context,
    tags: Annotated[list[str], typer.Argument(help="The tags to replace.")],
    into: Annotated[str, typer.Option(help="The tag to take their place.")],
    dry_run: _DryRun = False,
    json: JsonOption = False,
    config: ConfigOption = None,
) -> None:
    """Replace several tags with one on every link."""
    _run(context, "rename_tags", dry_run, json, tags=tags, to_tag=into)


def _run(
    context: typer.Context, action: Action, dry_run: bool, json: bool, **fields: object
) -> None:
    def show(item: BulkItem) -> None:
        if json:
            print(as_json(item))
        elif not item.error:
            print(item.short_url, item.url, as_text(item.tags), sep="\t")
        if item.error:
            complain(f"{item.short_url}: {item.error}")

    job = BulkJob.parse({"action": action, "dry_run": dry_run, **fields})
    if job.lacks_filter:
        context.fail("Give --query, --tag or --flagged, or --all for every link.")
    with open_app(context) as app:
        report = app.bulk.run(FIRST_ADMIN, job, show)
    verb = "deleted" if action == "delete" else "changed"
    counts = f"{report.changed:,} {verb}, {report.unchanged:,} unchanged, {report.failed:,} failed"
    say(f"Dry run, nothing was done: {counts}" if dry_run else counts)
    if report.failed:
        raise typer.Exit(1)
