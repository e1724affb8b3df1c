"""qr"""

import os
from pathlib import Path
from typing import Annotated

import typer

from linklet.cli import options
from linklet.cli.context import ConfigOption, open_app
from linklet.links.codes.qr import DEFAULT_SIZE, MAX_SIZE, MIN_SIZE, ImageFormat, qr_image, qr_text

commands = typer.Typer()
_FORMATS: dict[str, ImageFormat] = {".svg": "svg", ".png": "png"}


@commands.command()
def qr(
    context: typer.Context,
    link: options.OneLink,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", metavar="FILE", help="A .svg or .png file.")
    ] = None,
    size: Annotated[
        int | None, typer.Option(min=MIN_SIZE, max=MAX_SIZE, help="The greatest width, in pixels.")
    ] = None,
    config: ConfigOption = None,
) -> None:
    """Draw a link's QR code in the terminal, or write it to a file."""
    if output and output.suffix.lower() not in _FORMATS:
        context.fail("The name of the --output file must end with .svg or .png.")
    if size and not output:
        context.fail("--size is for an image: give --output too.")
    with open_app(context) as app:
        code = app.address.code_or_short_url(link)
        short_url = app.address.short_url(app.lookup.printable_code(code, app.clock()))
        if output:
            kind = _FORMATS[output.suffix.lower()]
            output.write_bytes(qr_image(short_url, kind, size or DEFAULT_SIZE))
        else:
            print(qr_text(short_url, coloured=os.isatty(1)))
