"""The Report form, and the admins' queue and bans."""

from typing import Annotated

from fastapi import APIRouter, Form, Query, Request
from starlette.responses import Response

from linklet.core.address import panel_path
from linklet.core.gate import open_destination
from linklet.core.social import Verdict
from linklet.services.moderation import MAX_REASON_LENGTH
from linklet.web.context import app_of, form_user, signed_in_user
from linklet.web.forms import Text, go_to
from linklet.web.guests import reader, writer
from linklet.web.rendering import render

router = APIRouter(include_in_schema=False)
_BANS = 20


@router.get("/-/links/{code}/report")
def report_form(request: Request, code: str, comment: int | None = None) -> Response:
    app, user = app_of(request), reader(request)
    link, about = app.moderation.subject(user, code, comment)
    url = open_destination(link, app.clock()) or app.address.short_url(link.code)
    values = {"code": link.code, "url": url, "comment": about, "max_length": MAX_REASON_LENGTH}
    return render(request, "report.html", user=user, **values)


@router.post("/-/links/{code}/report")
def send_report(
    request: Request, code: str, comment: int | None = None, reason: Text = "", csrf: Text = ""
) -> Response:
    app_of(request).moderation.report(writer(request, csrf), code, comment, reason)
    return go_to(request, panel_path(code), reported=1)


@router.get("/-/reports")
def queue(request: Request, start: Annotated[int, Query(ge=0)] = 0) -> Response:
    moderation, admin = app_of(request).moderation, signed_in_user(request)
    bans, end = moderation.bans(admin), start + _BANS
    values = {"bans": bans[start:end], "older": end if end < len(bans) else None}
    return render(request, "reports.html", user=admin, reports=moderation.queue(admin), **values)


@router.post("/-/reports/{report_id}")
def decide(
    request: Request, report_id: str, verdict: Annotated[Verdict, Form()], csrf: Text = ""
) -> Response:
    app_of(request).moderation.decide(form_user(request, csrf), report_id, verdict)
    return go_to(request, "/-/reports")


@router.post("/-/bans/{ban_id}/lift")
def lift_ban(request: Request, ban_id: str, csrf: Text = "") -> Response:
    app_of(request).moderation.lift_ban(form_user(request, csrf), ban_id)
    return go_to(request, "/-/reports")
