from datetime import timedelta

import pytest

URL = "https://example.com/"


def test_a_url_is_shortened_and_expanded(cli):
    [short_url] = cli.lines("shorten", "example.com/page")
    code = short_url.removeprefix("https://sho.rt/")
    assert len(code) == 7
    for typed in (short_url, code, f"sho.rt/{code}."):
        assert cli.lines("expand", typed) == [URL + "page"]
    assert cli.objects("expand", code) == [{"url": URL + "page"}]


def test_the_flags_minify_and_expand_are_the_same_commands(cli):
    short_url = cli.links.shorten(URL).short_url
    assert cli.lines("--minify", URL) == [short_url]
    assert cli.lines("--expand", short_url) == [URL]
    assert cli.lines("--expand", "-", stdin=short_url) == [URL]


def test_a_known_url_gets_its_link_again_unless_new_is_given(cli):
    short_url = cli.links.shorten(URL).short_url
    assert cli.lines("shorten", URL) == [short_url]
    [separate] = cli.lines("shorten", URL, "--new")
    assert separate != short_url
    assert cli.links.expand(separate) == URL


def test_each_option_sets_its_field(cli):
    options = ["--code", "지도", "--title", "A map", "--tag", "a", "--tag", "b c", "--public"]
    [link] = cli.objects("shorten", URL, *options, "--expires-at", "2099-01-31T19:00:00+01:00")
    expected = {
        "short_url": "https://sho.rt/지도",
        "url": URL,
        "title": "A map",
        "tags": ["a", "b c"],
        "public": True,
        "expires_at": "2099-01-31T18:00:00Z",
    }
    assert {name: link[name] for name in expected} == expected


@pytest.mark.parametrize(("ttl", "seconds"), [("90s", 90), ("12h", 43_200), ("30d", 2_592_000)])
def test_a_ttl_has_a_unit(cli, ttl, seconds):
    link = cli.links.get(*cli.lines("shorten", URL, "--ttl", ttl))
    assert link.expires_at - link.created_at == timedelta(seconds=seconds)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["hello"], "'hello' is not a URL"),
        ([""], "The URL is empty"),
        ([URL + "caf\udce9"], "not valid UTF-8"),
        ([URL, "--code", "TAKEN"], "is taken by 'taken'"),
        ([URL, "--code", "api"], "reserved"),
        ([URL, "--title", "\udcff"], "not a printable character"),
        ([URL, "--expires-at", "2001-01-01T00:00:00Z"], "has passed"),
    ],
    ids=ascii,
)
def test_a_refusal_names_its_cause_and_makes_no_link(cli, arguments, cause):
    cli.links.shorten(URL, code="taken")
    assert cause in cli.failure("shorten", *arguments)
    assert [link.code for link in cli.links.list()] == ["taken"]


def test_expand_tells_unknown_deleted_expired_and_mistyped_apart(cli):
    cli.links.delete(cli.links.shorten(URL, code="old").code)
    cli.links.update(cli.links.shorten(URL, code="past").code, expires_at="2001-01-01T00:00:00Z")
    assert cli.failure("expand", "nothing-here") == "There is no link 'nothing-here'."
    assert cli.failure("expand", "old") == "The link 'old' was deleted."
    assert cli.failure("expand", "past") == "The link 'past' has expired."
    assert "mistyped" in cli.failure("expand", "2222223")


def test_a_short_url_of_another_site_is_not_expanded(cli):
    cli.links.shorten(URL, code="a")
    assert "no link" in cli.failure("expand", "https://other.example/a")
