"""A reply of YOURLS's API, in each of its formats."""

import json
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from xml.etree.ElementTree import Element, tostring

from starlette.responses import PlainTextResponse, Response

from linklet.web.compat.calls import Parameters

_CALLBACK = re.compile(r"(?=.{1,128}\Z)[A-Za-z_$][\w$]*(\.[A-Za-z_$][\w$]*)*", re.ASCII)
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


@dataclass(frozen=True, slots=True)
class Reply:
    body: Mapping[str, object]
    # The whole reply when the client asks for format=simple.
    simple: str = ""
    status: int = 200
    headers: Mapping[str, str] = field(default_factory=dict)


def failure(status: int, code: str, message: str, headers: Mapping[str, str] = {}) -> Reply:
    """Build an error reply. Its `simple` is empty: scripts take any text there for a short URL."""
    body = {"status": "fail", "code": code, "message": message}
    return Reply(body | {"errorCode": str(status), "statusCode": str(status)}, "", status, headers)


def callback_of(parameters: Parameters) -> str | None:
    """Return the JSONP callback, or None unless it is a plain name: it is sent back as script."""
    name = parameters.get("callback") or parameters.get("jsonp") or ""
    return name if _CALLBACK.fullmatch(name) else None


def respond(reply: Reply, parameters: Parameters) -> Response:
    reply_format, callback = parameters.get("format", "xml"), callback_of(parameters)
    if reply_format == "xml":
        text = tostring(_element("root", reply.body), "unicode")
        text, media_type = f'<?xml version="1.0" encoding="UTF-8"?>\n{text}\n', "application/xml"
    elif reply_format == "jsonp" and callback:
        # The leading /**/ stops a caller from choosing the first bytes, to fool content sniffing.
        text = f"/**/{callback}({json.dumps({**reply.body, 'callback': callback})})"
        media_type = "application/javascript"
    elif reply_format in ("json", "jsonp"):
        text, media_type = json.dumps(reply.body), "application/json"
    else:
        # With no text, only the status can tell of a failure.
        status = reply.status if reply.simple else max(reply.status, 400)
        return PlainTextResponse(reply.simple, status, reply.headers)
    return Response(text, reply.status, reply.headers, f"{media_type}; charset=utf-8")


def _element(name: str, value: object) -> Element:
    element = Element(name)
    if isinstance(value, Mapping):
        element.extend([_element(*member) for member in value.items()])
    else:
        element.text = _NOT_XML.sub("\ufffd", str(value))
    return element
