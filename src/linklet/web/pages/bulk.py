"""Change all the links of a list: choose how, see the dry run, confirm."""

from functools import partial
from typing import Annotated

from fastapi import Form, Request
from starlette.responses import Response

from linklet.base.errors import InvalidInput
from linklet.links.bulk.plans import BulkJob
from linklet.models.account import Actor
from linklet.web.context import app_of, signed_in_user
from linklet.web.forms import Flag, Text, shown_again
from linklet.web.page_routes import page_router
from linklet.web.rendering import render

router = page_router()


@router.get("/-/bulk")
def bulk_choices(request: Request, q: str = "", tag: str = "", flagged: bool = False) -> Response:
    typed = {"q": q.strip(), "tag": tag, "flagged": flagged}
    return _choices(request, signed_in_user(request), typed)


@router.post("/-/bulk")
def bulk_step(
    request: Request,
    action: Text = "",
    q: Text = "",
    tag: Text = "",
    flagged: Flag = False,
    every: Flag = False,
    tags: Text = "",
    to_tag: Text = "",
    from_host: Text = "",
    to_host: Text = "",
    job_id: Annotated[str, Form(alias="job")] = "",
    cursor: Text = "",
    later: Flag = False,
    confirm: Flag = False,
) -> Response:
    user = signed_in_user(request)
    typed = {"action": action, "q": q, "tag": tag, "flagged": flagged, "every": every}
    typed |= {"tags": tags, "to_tag": to_tag, "from_host": from_host, "to_host": to_host}
    typed["job"] = job_id
    fields: dict[str, object] = {name: value for name, value in typed.items() if value}
    fields |= {"all": fields.pop("every", False), "cursor": cursor, "dry_run": not confirm}
    if tags:
        fields["tags"] = [one for one in tags.split(",") if one.strip()]
    if action == "rename_tags":
        # Undo ignores the filter, which the form carries only to link back to the list.
        fields |= {"q": None, "tag": None, "flagged": False}
    try:
        job = BulkJob.parse(fields)
        report = app_of(request).bulk.step(user, job)
    except InvalidInput as error:
        return shown_again(error, partial(_choices, request, user, typed))
    values = {"typed": typed, "job": job, "report": report, "later": later}
    return render(request, "bulk_report.html", user=user, **values)


def _choices(request: Request, user: Actor, typed: object, error: object = None) -> Response:
    return render(request, "bulk.html", user=user, typed=typed, error=error)
