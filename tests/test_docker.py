"""The Dockerfile's own commands, with a clean virtual environment in place of the base image."""

import json
import os
import re
import shlex
import shutil
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import httpx
import pytest

from linklet.settings import ENV_PREFIX, Settings, load_settings
from tests.support.site import free_port
from tests.support.waiting import eventually

ROOT = Path(__file__).parents[1]
COMPOSE = (ROOT / "compose.yaml").read_text()
STEPS = re.findall(r"^([A-Z]+) (.*)", (ROOT / "Dockerfile").read_text().replace("\\\n", ""), re.M)
LAST = dict(STEPS)
ENV = dict(pair.split("=") for word, rest in STEPS if word == "ENV" for pair in shlex.split(rest))
# Both commands need root.
ADD_USER = re.compile(r"useradd --uid (\d+) (\w+) && install -d -o \2 -g \2 -m 700 (\S+)")


def compose_variables():
    """As they are when the shell sets none."""
    pairs = re.findall(rf"^ +({ENV_PREFIX}\w+): (.*)", COMPOSE, re.M)
    return {name: re.sub(rf"\$\{{{name}:-(.*)\}}", r"\1", value) for name, value in pairs}


class Image:
    """`root` stands for /. Only what .dockerignore lets through can be copied."""

    def __init__(self, root):
        self.root = root
        subprocess.run([sys.executable, "-m", "venv", root / "venv"], check=True)
        outer = {k: v for k, v in os.environ.items() if not k.startswith(("PYTHON", ENV_PREFIX))}
        self.environment = outer | ENV | {"PATH": f"{root}/venv/bin{os.pathsep}{os.defpath}"}
        for word, rest in STEPS:
            if word == "WORKDIR":
                self.folder = self.inside(rest)
                self.folder.mkdir(parents=True, exist_ok=True)
            elif word == "COPY":
                self._copy(*rest.split())
            elif word == "RUN" and not ADD_USER.fullmatch(rest):
                subprocess.run(rest, shell=True, check=True, cwd=self.folder, env=self.environment)

    def inside(self, path):
        return self.root / path.lstrip("/")

    def _copy(self, *names):
        *sources, destination = names
        folder = self.folder / destination
        folder.mkdir(exist_ok=True)
        for name in sources:
            assert f"!{name}" in (ROOT / ".dockerignore").read_text().splitlines()
            if (ROOT / name).is_dir():
                ignore = shutil.ignore_patterns("__pycache__")
                shutil.copytree(ROOT / name, folder, ignore=ignore, dirs_exist_ok=True)
            else:
                shutil.copy(ROOT / name, folder)


class Container:
    """It listens on loopback, on a free port."""

    def __init__(self, image, **variables):
        port = free_port()
        self.url = f"http://127.0.0.1:{port}"
        here = {
            "LINKLET_HOST": "127.0.0.1",
            "LINKLET_PORT": str(port),
            "LINKLET_DATA_DIR": str(image.inside(ENV["LINKLET_DATA_DIR"])),
            "LINKLET_FETCH_PAGES": "false",
        }
        self._place = {"cwd": image.folder, "env": image.environment | variables | here}

    def run(self, *command):
        return subprocess.run(command, capture_output=True, text=True, **self._place)

    def health(self):
        return self.run(*json.loads(LAST["HEALTHCHECK"].partition(" CMD ")[2])).returncode

    @contextmanager
    def started(self):
        command = json.loads(LAST["ENTRYPOINT"]) + json.loads(LAST["CMD"])
        with subprocess.Popen(command, **self._place) as process:
            try:
                eventually(lambda: process.poll() is not None or self.health() == 0, 90)
                with httpx.Client(base_url=self.url, trust_env=False) as client:
                    yield client
            finally:
                process.terminate()
        assert process.returncode == 0


@pytest.fixture(scope="module")
def image(tmp_path_factory):
    return Image(tmp_path_factory.mktemp("image"))


@pytest.mark.long
def test_the_image_serves_its_volume_and_is_healthy_only_while_it_runs(image):
    container = Container(image)
    with container.started() as client:
        container.run("linklet", "shorten", "https://example.com/", "--code", "menu")
        assert client.get("/menu").headers["location"] == "https://example.com/"
        stylesheet = re.search(r'href="[^"]*?(/-/[^"]+\.css[^"]*)"', client.get("/").text)[1]
        assert client.get(stylesheet).status_code == 200
    assert container.health() == 1
    assert (image.inside(LAST["VOLUME"]) / "linklet.db").exists()
    assert json.loads(container.run("linklet", "show", "menu", "--json").stdout)["bots"] == 1


@pytest.mark.long
def test_the_lock_file_has_all_that_the_package_needs(image):
    result = Container(image).run("pip", "check")
    assert result.returncode == 0, result.stdout


@pytest.mark.long
def test_with_the_compose_settings_it_is_healthy_only_while_mongodb_answers(image, mongod):
    variables = compose_variables() | {"LINKLET_BASE_URL": "https://example.com/s"}
    mongod.empty()
    store = variables["LINKLET_STORE"].replace("//mongo/", f"//{mongod.server.host}/")
    container = Container(image, **variables | {"LINKLET_STORE": store})
    with container.started():
        with mongod.server.hung():
            assert container.health() == 1
        eventually(lambda: container.health() == 0)
    assert mongod.database.tokens.count_documents({}) == 1


def test_the_server_is_not_root_and_owns_its_volume():
    [(uid, _, folder)] = [m.groups() for _, rest in STEPS if (m := ADD_USER.fullmatch(rest))]
    assert LAST["USER"] == uid != "0"
    assert LAST["VOLUME"] == folder == ENV["LINKLET_DATA_DIR"]


def test_the_compose_file_agrees_with_the_settings_and_the_image():
    variables = ENV | compose_variables()
    names = {name.removeprefix(ENV_PREFIX).lower() for name in variables if ENV_PREFIX in name}
    assert names <= Settings.model_fields.keys()
    settings = load_settings({}, variables, Path(os.devnull))

    assert (settings.host, settings.port) == ("0.0.0.0", int(LAST["EXPOSE"]))
    [(published, port)] = re.findall(r"- 127\.0\.0\.1:(\d+):(\d+)$", COMPOSE, re.M)
    assert (settings.base_url, settings.port) == (f"http://localhost:{published}", int(port))
    assert re.search(rf"- \w+:{settings.data_dir}$", COMPOSE, re.M)
    service = re.fullmatch(r"mongodb://(\w+)/\w+", settings.store)[1]
    assert f"\n  {service}:\n    image: mongo:" in COMPOSE
