"""/api/v1/links/bulk"""

from fastapi import Request

from linklet.core.bulk import BulkJob, BulkReport
from linklet.web.api.routing import caller, keyed_router
from linklet.web.context import app_of

router = keyed_router("links")


@router.post("/links/bulk")
def change_links(request: Request, job: BulkJob) -> BulkReport:
    """Tag, switch off, delete or move many links, rename tags, or undo such a job.

    While the reply has a `next_cursor`, send the job again with that as its `cursor`.
    """
    return app_of(request).bulk.step(caller(request), job)
