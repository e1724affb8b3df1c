"""The rankings of public links and their tags."""

from typing import Annotated

from fastapi import Query, Request, Response
from pydantic import BaseModel

from linklet.analytics.ranking import MAX_RANKED
from linklet.base.spreadsheet import models_csv
from linklet.models.popularity import Window
from linklet.models.stats import PopularLink, PopularTag
from linklet.web.api.formats import OR_CSV, Format, csv_download
from linklet.web.api.routing import open_router
from linklet.web.context import app_of

router = open_router("popular")

_Window = Annotated[Window, Query(description="The time in which an event's weight halves.")]
_Limit = Annotated[int, Query(ge=1, le=MAX_RANKED)]


class PopularLinks(BaseModel):
    items: list[PopularLink]


class PopularTags(BaseModel):
    items: list[PopularTag]


@router.get("/popular", response_model=PopularLinks, responses=OR_CSV)
def popular_links(
    request: Request, window: _Window = "week", limit: _Limit = 25, kind: Format = "json"
) -> PopularLinks | Response:
    """Public links, most popular first."""
    links = app_of(request).ranking.links(window, limit)
    if kind == "json":
        return PopularLinks(items=links)
    return csv_download("popular", models_csv(PopularLink, links))


@router.get("/tags", response_model=PopularTags, responses=OR_CSV)
def popular_tags(
    request: Request, window: _Window = "week", limit: _Limit = 25, kind: Format = "json"
) -> PopularTags | Response:
    """The tags of public links, most popular first."""
    tags = app_of(request).ranking.tags(window, limit)
    if kind == "json":
        return PopularTags(items=tags)
    return csv_download("tags", models_csv(PopularTag, tags))
