import re
from pathlib import Path

import pytest

from linklet.settings import Settings
from tests import references

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
TEXT = "".join(page.read_text() for page in PAGES)


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.M)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


def test_every_setting_has_a_row_and_every_row_a_setting():
    table = (ROOT / "docs/settings.md").read_text().partition("## config.json")[0]
    names = re.findall(r"`(\w+)`", " ".join(re.findall(r"^\| (`.*?) \|", table, re.M)))
    assert sorted(names) == sorted(Settings.model_fields)


def test_the_readme_leads_to_every_page():
    assert [
        page.name for page in PAGES[1:] if f"(docs/{page.name})" not in PAGES[0].read_text()
    ] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_within_the_docs_leads_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in anchors(target), anchor


def test_the_references_are_those_of_the_code():
    written = references.pages()
    assert {name: (references.DOCS / name).read_text() for name in written} == written, "make docs"


def test_every_command_and_option_that_is_named_exists():
    commands = references.commands()
    options = {
        name: {flag for one in command.params for flag in (*one.opts, *one.secondary_opts)}
        for name, command in commands.items()
    }
    uses = re.findall(r"(?:^|`|\$\()(linklet(?: [a-z][a-z-]*){1,2})([^`#|)\n]*)", TEXT, re.M)
    assert len(uses) > 40
    for words, rest in uses:
        known = [one for one in commands if f"{one} ".startswith(f"{words} ")]
        known = known or [words.rpartition(" ")[0]]
        assert known != ["linklet"], words
        allowed = {"--help"}.union(*(options[one] for one in known))
        assert set(re.findall(r"(?<= )--[a-z-]+|(?<=\[)--[a-z-]+", rest)) <= allowed, words + rest


def test_every_route_that_is_named_exists():
    def shape(path):
        return re.sub(r"\{\w+\}", "{}", path.removeprefix("/api/v1"))

    routes = {(verb, shape(path)) for verb, path in references.operations()}
    own = "".join(page.read_text() for page in PAGES if page.name != "compatibility.md")
    named = re.findall(r"`(GET|POST|PUT|PATCH|DELETE) (/[\w/{}-]+)", own)
    assert len(named) > 40
    assert {(verb, shape(path)) for verb, path in named} - routes == {("GET", "/{}")}


def test_every_variable_and_file_that_is_named_exists():
    variables = {name.lower() for name in re.findall(r"\bLINKLET_([A-Z_]+)", TEXT)}
    assert variables - set(Settings.model_fields) <= {"config", "import_token"}
    files = set(re.findall(r"`(\w+/[\w/]+\.py)`", TEXT))
    assert len(files) > 10
    places = (ROOT, ROOT / "src/linklet")
    assert [one for one in files if not any((place / one).exists() for place in places)] == []
