"""Render a page. Templates escape everything, so users' text stays text."""

import secrets
from datetime import datetime
from functools import partial
from urllib.parse import quote, urlencode, urlsplit

import jinja2
from fastapi import Request
from starlette.responses import HTMLResponse

from linklet.accounts.hashing import MIN_PASSWORD_LENGTH
from linklet.accounts.policy import may_administer
from linklet.base.address import panel_path
from linklet.links.versions import value_text
from linklet.models.account import Actor, Guest, guest
from linklet.models.display import ARROWS, bucket_name, code_name, shortlist, state_name
from linklet.web.assets import asset_path
from linklet.web.charts import chart, sparkline
from linklet.web.context import address_warning, app_of, config_warnings, csrf_token
from linklet.web.next_url import this_page

PAGE_SIZE = 25


def tag_path(tag: str) -> str:
    return f"/-/tags/{quote(tag, safe='')}"


def link_path(code: str, page: str) -> str:
    return f"/-/links/{quote(code, safe='')}/{page}"


@jinja2.pass_context
def _moment(context: jinja2.runtime.Context, moment: datetime) -> str:
    return moment.astimezone(context["zone"]).strftime("%Y-%m-%d %H:%M")


_templates = jinja2.Environment(
    loader=jinja2.PackageLoader("linklet.web"),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
_templates.filters["number"] = "{:,}".format
_templates.filters["bare"] = lambda url: url.removeprefix("https://").removeprefix("http://")
_templates.filters["segment"] = partial(quote, safe="")
_templates.filters |= {"bucket_name": bucket_name, "shortlist": shortlist, "state_name": state_name}
_templates.filters["host"] = lambda url: urlsplit(url).hostname or url
_templates.filters["code_name"] = code_name
_templates.filters["moment"] = _moment
_templates.globals["value_text"] = value_text
_templates.globals |= {"panel_path": panel_path, "tag_path": tag_path, "link_path": link_path}
_templates.globals["arrows"] = ARROWS
_templates.globals["min_password_length"] = MIN_PASSWORD_LENGTH
_templates.globals |= {"asset_path": asset_path, "chart": chart, "sparkline": sparkline}


def site_path(request: Request, path: str, **query: object) -> str:
    """A path on this site, below that of `base_url`. Empty query values are left out."""
    given = urlencode({name: value for name, value in query.items() if value})
    return app_of(request).address.path + path + (f"?{given}" if given else "")


def render(request: Request, template: str, status: int = 200, /, **values: object) -> HTMLResponse:
    """Render a template. In it, `user` is None for a guest, and `error` is None by default."""
    app, user = app_of(request), values.pop("user", None)
    member = user if isinstance(user, Actor) and not isinstance(user, Guest) else None
    shared = {
        "error": None,
        "user": member,
        "has_reports": member and app.moderation.is_waiting_for(member),
        "config_warnings": config_warnings(request) if member and may_administer(member) else (),
        "is_elsewhere": partial(address_warning, request),
        "base_url": app.address.url,
        "is_open": app.guest_policy.is_open,
        "may_shorten": app.guest_policy.may_shorten(member or guest()),
        "fetches_pages": app.http_client.is_on,
        "csrf": csrf_token(request) if member else "",
        "submission": secrets.token_urlsafe(16),
        "back": this_page(request),
        "zone": app.settings.zone,
        "domains": app.address.domain_names,
        "short_url": app.address.short_url,
        "path": lambda path, **query: site_path(request, path, **query),
    }
    return HTMLResponse(_templates.get_template(template).render(shared | values), status)


def render_link_page(
    request: Request, template: str, user: Actor, code: str, **values: object
) -> HTMLResponse:
    """Render a page of a user's link. Its forms are refused if another link gets the code."""
    links = app_of(request).links
    record = links.record(user, code)
    values = {"link": links.describe([record])[0], "link_id": record.id} | values
    return render(request, template, user=user, **values)
