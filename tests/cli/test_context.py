"""Where a command finds its settings and its store."""

import pytest

SHORTEN = ("shorten", "example.com", "--code")


def test_only_the_command_that_creates_a_store_says_where_it_is(new_site):
    site = new_site()
    first, second = (site.run(*SHORTEN, code) for code in "ab")
    assert first.stdout == f"{site.url}/a\n"
    assert first.stderr == f"Created a new store at {site.folder}/data/linklet.db\n"
    assert second.stderr == ""


def test_each_source_of_settings_wins_over_the_one_before(cli):
    for name in ("linklet", "named", "flag"):
        (cli.folder / f"{name}.toml").write_text(f'base_url = "https://{name}.example"')
    cli.settings["base_url"] = None
    assert cli.lines(*SHORTEN, "a") == ["https://linklet.example/a"]
    cli.settings["config"] = "named.toml"
    assert cli.lines(*SHORTEN, "b") == ["https://named.example/b"]
    assert cli.lines("--config", "flag.toml", *SHORTEN, "c") == ["https://flag.example/c"]
    assert cli.lines(*SHORTEN, "d", "--config", "flag.toml") == ["https://flag.example/d"]
    cli.settings["base_url"] = "https://variable.example"
    assert cli.lines(*SHORTEN, "e", "--config", "flag.toml") == ["https://variable.example/e"]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"colour = 1", "Unknown setting 'colour'"),
        (b"workers =", "not valid TOML"),
        (b"# caf\xe9", "not UTF-8"),
    ],
)
def test_a_bad_file_of_settings_is_refused(cli, content, cause):
    (cli.folder / "linklet.toml").write_bytes(content)
    assert cause in cli.failure("list")


def test_a_named_file_must_exist(cli):
    assert "Cannot read absent.toml" in cli.failure("list", "--config", "absent.toml")
    assert "Cannot read absent.toml" in cli.failure("key", "list", "--config", "absent.toml")


def test_a_file_that_is_no_store_is_named_and_left_alone(cli):
    notes = cli.folder / "notes.txt"
    notes.write_text("Not a database. " * 100)
    cli.settings["store"] = f"sqlite:{notes}"
    assert f"{notes} failed: file is not a database" in cli.failure("expand", "a")
    assert notes.read_text() == "Not a database. " * 100
