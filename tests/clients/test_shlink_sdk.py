"""Shlink's own JavaScript SDK, unmodified, against a running server."""

import json
import os
import subprocess
from pathlib import Path

from tests.support.programs import require_packages
from tests.support.site import free_port

FOLDER = Path(__file__).parent / "shlink"


def test_every_method_of_the_sdk_works(new_site):
    node, port = require_packages(FOLDER), free_port()
    other = f"localhost:{port}"
    domains = [{"url": f"http://{other}", "root_url": "https://example.com/home"}]
    site = new_site(port=port, domains=json.dumps(domains)).start()
    log = site.log
    given = {
        "PATH": os.environ["PATH"],
        "BASE_URL": site.url,
        "API_KEY": site.api.headers["authorization"].removeprefix("Bearer "),
        "OTHER_DOMAIN": other,
    }
    # The server listens on 127.0.0.1, and an older Node tries only the first address of localhost.
    command = [node, "--dns-result-order=ipv4first", FOLDER / "sdk.js"]
    result = subprocess.run(command, env=given, capture_output=True, text=True, timeout=120)
    assert result.stdout == "23 methods\n", result.stderr
    assert site.log == log


def test_the_lock_file_names_no_registry():
    assert "://" not in (FOLDER / "package-lock.json").read_text()
