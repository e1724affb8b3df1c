"""Run a function in a process of its own, under caps that catch a blow-up and measure no speed."""

import faulthandler
import multiprocessing
import os
import resource
import signal
import sys
import tempfile

MEMORY_BYTES = 1 << 30
_HANG_SECONDS = 900

_context = multiprocessing.get_context("forkserver")
_context.set_forkserver_preload(["pytest", "linklet.web.framework", "linklet.transfer.reading"])


def run_capped(folder, cpu_seconds, function, *arguments):
    """Return what it printed. It works in `folder`, and must end well."""
    log = folder / "child.log"
    child = _context.Process(target=_main, args=(log, cpu_seconds, function, arguments))
    child.start()
    try:
        child.join(_HANG_SECONDS)
    finally:
        child.kill()
        child.join()
    printed = log.read_text(errors="replace")
    assert child.exitcode != -signal.SIGXCPU, f"Over {cpu_seconds} s of CPU:\n{printed[-4000:]}"
    assert child.exitcode == 0, printed[-4000:]
    return printed


def _main(log, cpu_seconds, function, arguments):
    os.chdir(log.parent)
    tempfile.tempdir = str(log.parent)
    with log.open("w") as output:
        os.dup2(output.fileno(), 1)
        os.dup2(output.fileno(), 2)
    faulthandler.register(signal.SIGXCPU, chain=True)
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    resource.setrlimit(resource.RLIMIT_CPU, (cpu_seconds, cpu_seconds + 5))
    # Only Linux counts mapped memory towards it.
    if sys.platform == "linux":
        resource.setrlimit(resource.RLIMIT_DATA, (MEMORY_BYTES, MEMORY_BYTES))
    function(*arguments)
