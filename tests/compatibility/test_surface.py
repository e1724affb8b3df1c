import pytest

from tests.compatibility import surface

PARTS = ("openapi.txt", "routes.txt", "commands.txt", "settings.txt", "python.txt")


@pytest.fixture(scope="module")
def current():
    facts = surface.current()
    assert tuple(facts) == PARTS
    return facts


@pytest.mark.parametrize("part", PARTS)
def test_nothing_is_lost_or_newly_required_and_all_is_recorded(part, current):
    recorded = surface.recorded(part)
    broken = surface.breaks(recorded, current[part])
    assert not broken, "\n".join(["Programs written against a release would break.", *broken])
    behind = sorted(current[part] ^ recorded)
    assert not behind, "\n".join(["The snapshot is behind. Run `make record`.", *behind])


def breaks_between(old, new):
    return surface.breaks(*(set(surface.signature_facts("f", one)) for one in (old, new)))


@pytest.mark.parametrize(
    ("new", "expected"),
    [
        (lambda a, b=1, c=2: 0, []),
        (lambda a=0, b=1: 0, []),
        (lambda a, b: 0, ["Newly: f > b is required"]),
        (lambda a, b=1, *, c: 0, ["Newly: f > c is required"]),
        (lambda a, *, b=1: 0, ["Lost: f > b is argument 2"]),
        (lambda a: 0, ["Lost: f > b", "Lost: f > b is argument 2"]),
    ],
)
def test_what_breaks_a_caller_of_a_function(new, expected):
    assert breaks_between(lambda a, b=1: 0, new) == expected


def api(required=(), **properties):
    schema = {"type": "object", "properties": properties, "required": required}
    content = {"content": {"application/json": {"schema": {"$ref": "#/components/schemas/Thing"}}}}
    operation = {"operationId": "make", "requestBody": content, "responses": {"200": content}}
    schemas = {"Thing": schema, "Problem": {}}
    document = {"paths": {"/things": {"post": operation}}, "components": {"schemas": schemas}}
    return set(surface.api_facts(document))


def test_what_breaks_a_client_of_the_api():
    mode = {"enum": ["a", "b"]}
    assert surface.breaks(api(mode=mode), api(mode=mode, more={})) == []
    assert surface.breaks(set(), api(["mode"], mode=mode)) == []
    assert surface.breaks(api(mode=mode), api(["mode"], mode=mode)) == [
        "Newly: input Thing > mode is required"
    ]
    assert surface.breaks(api(["mode"], mode=mode), api(mode={"enum": ["a"]})) == [
        'Lost: input Thing > mode: "b"',
        "Lost: output Thing > mode is always there",
        'Lost: output Thing > mode: "b"',
    ]
