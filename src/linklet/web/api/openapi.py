"""The OpenAPI document, with the parts that FastAPI cannot derive from the routes."""

from typing import Any

from fastapi import FastAPI

from linklet.web.api.routing import SECURITY_SCHEMES
from linklet.web.failures import Problem


class DocumentedApp(FastAPI):
    def openapi(self) -> dict[str, Any]:
        document = super().openapi()
        document["components"]["securitySchemes"] = SECURITY_SCHEMES
        document["components"]["schemas"].setdefault("Problem", Problem.model_json_schema())
        return document
