import json

from tests.support.old_sites import TOKEN, OldSite


def test_a_site_is_pulled_and_verified_in_one_command(cli):
    with OldSite("yourls") as old:
        old.add("menu", clicks=7)
        command = ("import", "--from", "yourls", old.url, "--verify", old.url)
        assert "LINKLET_IMPORT_TOKEN" in cli.failure(*command)
        cli.settings["import_token"] = TOKEN
        result = cli.run(*command)
        assert result.stdout.splitlines() == [
            "Imported 1 link with 7 clicks.",
            "Verified: 1 link as on the old site; 0 not.",
        ]
        assert TOKEN not in result.stderr
        assert "not a setting" not in result.stderr

        rows = "code,url\nmenu,https://example.com/menu\nextra,https://example.com/\n"
        result = cli.run("import", "-", "--verify", old.url, "--json", stdin=rows, check=False)
        assert (result.returncode, json.loads(result.stdout)["verified"]["different"]) == (1, 1)
        assert "linklet: extra: the old site answers 404" in result.stderr
