"""A link as an export has it, and the two forms of that."""

from collections.abc import Sequence
from datetime import datetime
from typing import Literal

import msgspec
from msgspec import UNSET, Struct, UnsetType

from linklet.base.choices import Mode
from linklet.base.spreadsheet import as_text_cell, csv_text
from linklet.base.times import optional_datetime, to_datetime
from linklet.links.codes.aliases import shown_aliases
from linklet.models.link import LinkRecord
from linklet.models.redirect_options import NO_OPTIONS, Preview, Rule, Side, Status

ExportFormat = Literal["csv", "jsonl"]

_json = msgspec.json.Encoder()


class Exported(Struct, gc=False):
    """Names and forms are those of the API. Nothing here changes by the passing of time alone."""

    code: str
    short_url: str
    url: str
    title: str | None
    tags: Sequence[str]
    created_at: datetime
    visits: int
    aliases: Sequence[str]
    public: bool
    mode: Mode
    starts_at: datetime | None
    expires_at: datetime | None
    max_visits: int | None
    visits_left: int | None
    disabled: bool
    fallback_url: str | None
    protected: bool
    forward_query: bool
    forward_path: bool
    template: str | None
    redirect_status: Status
    preview: Preview | None
    rules: Sequence[Rule]
    split: Sequence[Side]
    # None where it follows max_visits.
    confirm: bool | None
    password_hash: str | UnsetType = UNSET


CSV_HEADER = csv_text([Exported.__struct_fields__[:-1]])


def exported(link: LinkRecord, short_url: str, visits: int, *, with_hash: bool) -> Exported:
    restrictions, redirect_options = link.restrictions, link.extras.redirect_options or NO_OPTIONS
    return Exported(
        link.code,
        short_url,
        link.url,
        link.title,
        link.tags,
        to_datetime(link.created_at),
        visits,
        shown_aliases(link) if link.extras.aliases else (),
        link.public,
        link.extras.mode,
        optional_datetime(restrictions.starts_at),
        optional_datetime(link.expires_at),
        restrictions.max_visits,
        restrictions.visits_left,
        restrictions.disabled or restrictions.banned,
        restrictions.fallback_url if link.can_fall_back else None,
        restrictions.password_hash is not None,
        redirect_options.forward_query,
        redirect_options.forward_path,
        redirect_options.template,
        redirect_options.redirect_status,
        redirect_options.preview,
        redirect_options.rules,
        redirect_options.split,
        restrictions.confirm,
        restrictions.password_hash if with_hash and restrictions.password_hash else UNSET,
    )


def as_jsonl(links: Sequence[Exported]) -> str:
    return _json.encode_lines(links).decode()


def as_csv(links: Sequence[Exported]) -> str:
    return csv_text(map(_cells, links))


def _cells(link: Exported) -> tuple[object, ...]:
    # A URL starts with its scheme and JSON with a bracket, so neither can be a formula.
    return (
        as_text_cell(link.code),
        link.short_url,
        link.url,
        link.title and as_text_cell(link.title),
        as_text_cell(", ".join(link.tags)) if link.tags else "",
        _time(link.created_at),
        link.visits,
        as_text_cell(", ".join(link.aliases)) if link.aliases else "",
        "true" if link.public else "false",
        link.mode,
        link.starts_at and _time(link.starts_at),
        link.expires_at and _time(link.expires_at),
        link.max_visits,
        link.visits_left,
        "true" if link.disabled else "false",
        link.fallback_url,
        "true" if link.protected else "false",
        "true" if link.forward_query else "false",
        "true" if link.forward_path else "false",
        link.template,
        link.redirect_status,
        _json.encode(link.preview).decode() if link.preview else "",
        _json.encode(link.rules).decode() if link.rules else "",
        _json.encode(link.split).decode() if link.split else "",
        "" if link.confirm is None else "true" if link.confirm else "false",
    )


def _time(moment: datetime) -> str:
    return _json.encode(moment)[1:-1].decode()
