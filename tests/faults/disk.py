"""Two ways for a site to run out of disk."""

import errno
import resource
import subprocess
from contextlib import contextmanager, suppress

import psutil

from tests.support.waiting import eventually


class SmallDisk:
    """A real file system, which another program fills."""

    wrapper = ()

    def __init__(self, site):
        self._filler = site.settings["data_dir"] / "filler"

    def fill(self):
        with self._filler.open("ab", buffering=0) as file:
            try:
                while True:
                    file.write(bytes(1 << 16))
            except OSError as error:
                if error.errno != errno.ENOSPC:
                    raise

    def free(self):
        self._filler.unlink()


class SizeLimit:
    """Where mounting is refused: no file of the server's can be written past its first 32 KiB."""

    _BYTES = 32 << 10

    def __init__(self, site):
        self._site = site
        self.wrapper = ()

    def fill(self):
        self.wrapper = ("prlimit", f"--fsize={self._BYTES}:unlimited")
        if self._site.process.poll() is None:
            self._limit(self._BYTES)

    def free(self):
        self.wrapper = ()
        self._limit(resource.RLIM_INFINITY)

    def _limit(self, size):
        eventually(self._site.workers)
        for process in self._site.processes():
            with suppress(psutil.NoSuchProcess):
                process.rlimit(resource.RLIMIT_FSIZE, (size, resource.RLIM_INFINITY))


@contextmanager
def small_disk(site):
    folder = site.settings["data_dir"]
    folder.mkdir()
    mount = ["mount", "-t", "tmpfs", "-o", "size=16m", "tmpfs", folder]
    if subprocess.run(mount, capture_output=True).returncode:
        print("Mounting was refused, so a limit on the size of files stands in.")
        yield SizeLimit(site)
        return
    try:
        yield SmallDisk(site)
    finally:
        subprocess.run(["umount", "--lazy", folder], check=True)
