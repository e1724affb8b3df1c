"""The options that say how to read a file. `Hints.parse` takes their values."""

from typing import Annotated

import typer

from linklet.transfer.import_report import DateOrder

Columns = Annotated[
    list[str] | None,
    typer.Option(
        "--column",
        metavar="FIELD=COLUMN",
        help="Which column holds a field, by name or number: url=Target. Repeat it for more.",
    ),
]
Zone = Annotated[
    str | None,
    typer.Option("--tz", metavar="ZONE", help="The zone of dates that name none, if not UTC."),
]
Dates = Annotated[
    DateOrder | None,
    typer.Option("--dates", help="Whether 03/04/2026 has the day or the month first."),
]
Encoding = Annotated[
    str | None,
    typer.Option("--encoding", metavar="NAME", help="If it is not UTF-8, such as windows-1252."),
]
Sheet = Annotated[
    str | None, typer.Option("--sheet", metavar="NAME", help="Which sheet of a workbook to read.")
]
