"""The query parameters that choose a range of time, in the API and in the pages."""

from typing import Annotated

from fastapi import Depends, Query

from linklet.base.periods import PeriodQuery, Unit


async def _range(
    start: Annotated[str, Query(alias="from", description="A date, or an RFC 3339 time.")] = "",
    end: Annotated[str, Query(alias="to", description="A date is included whole.")] = "",
    tz: Annotated[str, Query(description="An IANA zone. By default the site's.")] = "",
) -> PeriodQuery:
    return PeriodQuery(start, end, tz)


Range = Annotated[PeriodQuery, Depends(_range)]


async def _period(given: Range, by: Unit | None = None) -> PeriodQuery:
    return PeriodQuery(given.start, given.end, given.zone, by)


Period = Annotated[PeriodQuery, Depends(_period)]
