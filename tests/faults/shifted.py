"""A wrapper under which `python -m linklet` finds the time shifted by the seconds in ./shift."""

import runpy
import sys
import time
from pathlib import Path

_real = time.time
time.time = lambda: _real() + float(Path("shift").read_text())

if __name__ == "__main__":
    del sys.argv[1:4]
    runpy.run_module("linklet", run_name="__main__")
