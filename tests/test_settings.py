from pathlib import Path

import pytest

from linklet.base.errors import InvalidInput
from linklet.settings import Settings, load_settings


@pytest.fixture
def config(tmp_path):
    path = tmp_path / "site.toml"
    path.touch()
    return path


def test_the_community_preset_changes_only_what_is_not_set():
    def social(**values):
        settings = Settings.parse(values)
        names = ("access", "comments", "registration", "codes", "default_mode")
        return " ".join(getattr(settings, name) for name in names)

    assert social() == "private members closed readable redirect"
    assert social(access="open") == "open anyone closed readable redirect"
    assert social(preset="community") == "open anyone open base57 panel"
    assert social(preset="community", access="private", codes="hash") == (
        "private members open hash panel"
    )


def test_the_defaults_are_a_private_site_on_loopback():
    settings = Settings.parse({})
    assert (settings.host, settings.port) == ("127.0.0.1", 8000)
    assert (settings.base_url, settings.access) == ("http://localhost:8000", "private")
    assert (settings.codes, settings.code_length, settings.max_url_bytes) == ("readable", 6, 8192)


def test_every_setting_has_a_description():
    assert [name for name, field in Settings.model_fields.items() if not field.description] == []


def test_a_flag_beats_the_environment_which_beats_the_file(config):
    config.write_text("port = 1001\nworkers = 1\ncode_length = 8")
    environment = {"LINKLET_PORT": "1002", "LINKLET_WORKERS": "2", "CODE_LENGTH": "9"}
    settings = load_settings({"port": 1003, "workers": None}, environment, config)
    assert (settings.port, settings.workers, settings.code_length) == (1003, 2, 8)


def test_the_file_in_the_working_folder_is_read_unless_another_is_named(config, monkeypatch):
    monkeypatch.chdir(config.parent)
    Path("linklet.toml").write_text("port = 1001")
    assert load_settings({}, {}, None).port == 1001
    assert load_settings({}, {}, config).port == 8000


def test_a_file_may_start_with_a_byte_order_mark(config):
    config.write_text("port = 1001", encoding="utf-8-sig")
    assert load_settings({}, {}, config).port == 1001


def test_an_empty_variable_is_unset_except_that_no_proxies_is_a_choice(config):
    config.write_text('port = 1001\ntrusted_proxies = ["10.0.0.0/8"]')
    settings = load_settings({}, {"LINKLET_PORT": "", "LINKLET_TRUSTED_PROXIES": ""}, config)
    assert (settings.port, settings.proxy_networks()) == (1001, [])


def test_lists_and_switches_are_read_from_text(config):
    environment = {"LINKLET_ALLOWED_SCHEMES": "Slack://, zoommtg:", "LINKLET_FETCH_PAGES": "false"}
    settings = load_settings({}, environment, config)
    assert (settings.allowed_schemes, settings.fetch_pages) == (("slack", "zoommtg"), False)


def test_the_port_moves_only_the_default_base_url():
    assert Settings.parse({"port": 9000}).base_url == "http://localhost:9000"
    given = Settings.parse({"port": 9000, "base_url": "https://Example.com/s/"})
    assert given.base_url == "https://example.com/s"


def test_the_data_folder_is_made_absolute(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    assert Settings.parse({"data_dir": "data"}).data_dir == Path.cwd() / "data"
    assert Settings.parse({"data_dir": "~/data"}).data_dir == tmp_path / "home" / "data"


@pytest.mark.parametrize(
    ("values", "networks"),
    [
        ({}, ["127.0.0.0/8", "::1/128"]),
        ({"host": "::1"}, ["127.0.0.0/8", "::1/128"]),
        ({"host": "0.0.0.0"}, []),
        ({"trusted_proxies": "192.0.2.1, 10.1.2.3/8"}, ["192.0.2.1/32", "10.0.0.0/8"]),
    ],
)
def test_loopback_is_trusted_by_default_only_while_bound_to_it(values, networks):
    assert list(map(str, Settings.parse(values).proxy_networks())) == networks


@pytest.mark.parametrize(
    ("name", "value", "reason"),
    [
        ("port", "http", "integer"),
        ("port", 65536, "65535"),
        ("workers", 0, "1"),
        ("codes", "random", "readable"),
        ("base_url", "example.com", "not an address"),
        ("trusted_proxies", "10.0.0.1, nginx", "'nginx'"),
        ("allowed_schemes", "JavaScript", "never be allowed"),
        ("allowed_schemes", "a/b", "not a URL scheme"),
        ("fetch_pages", "maybe", "boolean"),
    ],
)
def test_a_bad_value_is_refused_in_one_line_that_names_the_setting(name, value, reason):
    with pytest.raises(InvalidInput, match=rf"\A{name}: .*{reason}.*\Z"):
        Settings.parse({name: value})


@pytest.mark.parametrize(
    ("content", "reason"),
    [
        (b"prot = 80", "Unknown setting 'prot'"),
        (b"port = 80\nhost = ?", r"site\.toml is not valid TOML: .*line 2"),
        ("# a\xa0note\nport =\xa080".encode(), "Line 2 has a no-break space"),
        ("port = 80".encode("utf-16"), r"site\.toml is not UTF-8"),
    ],
)
def test_a_bad_file_is_refused_with_the_cause(config, content, reason):
    config.write_bytes(content)
    with pytest.raises(InvalidInput, match=reason):
        load_settings({}, {}, config)


def test_an_empty_json_file_is_called_so(tmp_path):
    (path := tmp_path / "config.json").touch()
    with pytest.raises(InvalidInput, match=r"config\.json is empty"):
        load_settings({}, {}, path)


def test_a_named_file_must_exist(tmp_path):
    with pytest.raises(InvalidInput, match=r"Cannot read .*missing\.toml: No such file"):
        load_settings({}, {}, tmp_path / "missing.toml")


def test_the_stores_password_is_not_shown():
    assert "hunter2" not in repr(Settings.parse({"store": "mongodb://me:hunter2@localhost/links"}))


def test_true_is_not_a_number():
    with pytest.raises(InvalidInput, match="port: expected a number"):
        Settings.parse({"port": True})


def test_a_base_url_with_its_scheme_twice_is_refused_by_name():
    with pytest.raises(InvalidInput, match="base_url"):
        Settings.parse({"base_url": "https://https://sho.example"})
