import re


def test_login_prints_a_link_alone(cli):
    [link] = cli.lines("login")
    assert re.fullmatch(r"https://sho\.rt/-/login/[0-9a-f]{40}", link)


def test_login_follows_the_port_when_there_is_no_base_url(cli):
    cli.settings["base_url"] = None
    assert cli.lines("login", "--port", 8123)[0].startswith("http://localhost:8123/-/login/")


def test_serve_refuses_a_bad_setting_in_one_line(cli):
    assert cli.failure("serve", "--workers", 1000).startswith("workers: ")
