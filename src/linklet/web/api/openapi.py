"""The OpenAPI document, with the parts that FastAPI cannot derive from the routes."""

from typing import Any

from fastapi import FastAPI

from linklet.web.api.routing import SECURITY_SCHEMES, problems
from linklet.web.problems import Problem

_BODY_STATUSES = (400, 408, 413)


class DocumentedApp(FastAPI):
    def openapi(self) -> dict[str, Any]:
        document = super().openapi()
        document["components"]["securitySchemes"] = SECURITY_SCHEMES
        document["components"]["schemas"].setdefault("Problem", Problem.model_json_schema())
        refused = {str(status): reply for status, reply in problems(*_BODY_STATUSES).items()}
        for path in document["paths"].values():
            for operation in path.values():
                if "requestBody" in operation:
                    operation["responses"] |= refused
        return document
