"""The query parameters that choose a page."""

from typing import Annotated

from fastapi import Query

from linklet.core.paging import MAX_PAGE_SIZE

PageSize = Annotated[int, Query(ge=1, le=MAX_PAGE_SIZE)]
Cursor = Annotated[str, Query(description="The next_cursor of the page before.")]
