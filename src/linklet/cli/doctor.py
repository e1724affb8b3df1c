"""doctor"""

import os
from typing import Annotated

import typer

from linklet.cli.context import ConfigOption, JsonOption, config_for, say, settings_for
from linklet.cli.output import as_json
from linklet.settings import unknown_variables

commands = typer.Typer()


@commands.command()
def doctor(
    context: typer.Context,
    online: Annotated[
        bool | None,
        typer.Option(
            "--online/--offline",
            help="Whether to ask base_url if it reaches this site.",
            show_default="as fetch_pages",
        ),
    ] = None,
    json: JsonOption = False,
    config: ConfigOption = None,
) -> None:
    """Look for mistakes in base_url, the proxy, permissions and counting. It changes nothing."""
    from linklet.doctor import Finding, examine

    settings, file = settings_for(context), config_for(context)
    is_online = settings.fetch_pages if online is None else online
    findings = [
        Finding("ok", f"The settings are valid. {f'{file} was' if file else 'No file was'} read."),
        *(
            Finding("problem", f"{name} is not a setting, and is ignored.", "Check its spelling.")
            for name in unknown_variables(os.environ)
        ),
        *examine(settings, file, is_online=is_online),
    ]
    for finding in findings:
        lines = [f"{finding.level:8} {finding.what}", *filter(None, [finding.remedy])]
        # Some of the words are those of whichever server answered.
        text = f"\n{'':9}".join("".join(filter(str.isprintable, line)) for line in lines)
        print(as_json(finding._asdict()) if json else text, flush=True)
    if not is_online:
        say("base_url was not asked. --online also tries it, and the proxy.")
    if any(finding.level == "problem" for finding in findings):
        raise typer.Exit(1)
