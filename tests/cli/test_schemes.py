import json

import pytest

from linklet import decode


def codes(result):
    return [line.rpartition("/")[2] for line in result.stdout.splitlines()]


@pytest.mark.parametrize("scheme", ["base62", "shortest"])
def test_one_call_after_another_gives_consecutive_codes(new_site, store_address, scheme):
    site = new_site(store=store_address, codes=scheme)
    # The second batch of a long input takes a block ahead, which must go back.
    lines = "".join(f"example.com/{n}\n" for n in range(1100)) + "not a url\nexample.com/0\n"
    first = codes(site.run("shorten", "example.org/first"))
    *many, refused, reused = codes(site.run("shorten", "-", stdin=lines, check=False))
    last = codes(site.run("--minify", "example.org/last"))
    assert (refused, reused) == ("", many[0])
    assert [decode(code, scheme) for code in first + many + last] == list(range(1, 1103))


def test_a_config_json_runs_shortest_and_split_urls_on_mongodb(new_site, mongod):
    site = new_site()
    mongod.empty()
    config = {
        "mongoDB_URL": " 127.0.0.1 ",
        "mongoDB_port": mongod.servers[0].port,
        "mongoDB_database": mongod.database.name,
        "garbage_collector_TTL": 3600,
        "encryption_key_size": 1,
    }
    (site.folder / "config.json").write_text(json.dumps(config))

    def run(*arguments, **options):
        return site.run("--config", "config.json", *arguments, **options)

    url = "https://example.com/page?b=2&a=1"
    link = json.loads(run("shorten", url, "--json").stdout)
    assert (link["code"], link["ttl"]) == ("a", 3600)
    assert run("--expand", link["short_url"]).stdout == f"{url}\n"
    parts = {part["text"] for part in mongod.database.parts.find()}
    assert parts == {"https://example.com", "/page", "?a=1&b=2"}

    full = run("shorten", "-", stdin="".join(f"example.org/{n}\n" for n in range(62)), check=False)
    assert (full.returncode, codes(full)[-2:]) == (1, ["9", ""])
    assert full.stderr.startswith("linklet: line 62: The code space is full")
