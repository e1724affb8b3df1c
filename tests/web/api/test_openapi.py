import re

import pytest


@pytest.fixture
def document(site):
    return site.visitor.get("/api/v1/openapi.json").json()


def test_the_document_has_the_link_routes_and_says_that_they_need_a_key(site, document):
    assert document["servers"] == [{"url": site.url}]
    assert document["components"]["securitySchemes"]["key"] == {"type": "http", "scheme": "bearer"}
    for path, methods in {
        "/api/v1/links": {"get", "post"},
        "/api/v1/links/batch": {"post"},
        "/api/v1/links/{code}": {"get", "patch", "delete"},
    }.items():
        assert document["paths"][path].keys() == methods
        for operation in document["paths"][path].values():
            assert operation["security"][0] == {"key": []}
            assert list(operation["responses"]["422"]["content"]) == ["application/problem+json"]


def test_every_reference_resolves(site, document):
    text = site.visitor.get("/api/v1/openapi.json").text
    names = set(re.findall(r'"#/components/schemas/([^"]+)"', text))
    assert {"Link", "NewLink", "Problem"} <= names <= document["components"]["schemas"].keys()


def test_a_link_has_the_fields_that_are_documented(site, document):
    assert document["components"]["schemas"]["Link"]["properties"].keys() == site.shorten().keys()


def test_shlinks_api_is_not_in_the_document_and_only_it_is_open_to_other_sites(site, document):
    assert [path for path in document["paths"] if path.startswith("/rest")] == []
    for path, is_open in (("/rest/health", True), ("/-/health", False), ("/api/v1/links", False)):
        answer = site.visitor.get(path, headers={"origin": "https://app.example"})
        assert ("access-control-allow-origin" in answer.headers) == is_open


def test_what_any_route_or_any_body_can_cause_is_documented_everywhere(document):
    for path, methods in document["paths"].items():
        for operation in methods.values() if path.startswith("/api/") else ():
            assert "429" in operation["responses"]
            assert ("413" in operation["responses"]) == ("requestBody" in operation)
