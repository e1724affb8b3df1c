"""The baseline: one nginx worker with a `map` of the same links. It counts and logs nothing."""

import subprocess

import psutil

from bench import workload
from bench.load import ON_SERVER_CORE, run_wrk
from tests.support.programs import find
from tests.support.site import free_port, is_listening
from tests.support.waiting import eventually

_CONFIG = """
daemon off; master_process off; pid nginx.pid; error_log stderr;
events {}
http {
    access_log off;
    keepalive_requests 1000000000;
    client_body_temp_path tmp; proxy_temp_path tmp; fastcgi_temp_path tmp;
    uwsgi_temp_path tmp; scgi_temp_path tmp;
    map_hash_max_size 1048576; map_hash_bucket_size 256;
    map $uri $destination { include links.map; }
    server {
        listen 127.0.0.1:PORT;
        if ($destination = "") { return 404; }
        add_header Cache-Control no-store;
        return 302 $destination;
    }
}
"""


def measure(folder, codes, visits, seconds, script="visit.lua"):
    folder.mkdir(exist_ok=True)
    port = free_port()
    lines = (f'/{code} "{workload.url(number)}";\n' for number, code in enumerate(codes))
    (folder / "links.map").write_text("".join(lines))
    (folder / "nginx.conf").write_text(_CONFIG.replace("PORT", str(port)))
    command = [*ON_SERVER_CORE, find("nginx"), "-e", "stderr", "-p", folder, "-c", "nginx.conf"]
    with subprocess.Popen(command) as nginx:
        try:
            eventually(lambda: is_listening(port), 120)
            return run_wrk(port, script, visits, seconds, [psutil.Process(nginx.pid)])
        finally:
            nginx.terminate()
