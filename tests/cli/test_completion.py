import subprocess
import sys
from pathlib import Path

from tests.support.programs import require
from tests.support.site import outer_environment

SCRIPT = """
eval "$(linklet --show-completion)"
COMP_WORDS=(linklet key cr) COMP_CWORD=2
$(complete -p linklet | sed 's/.*-F //; s/ .*//') linklet
echo "${COMPREPLY[@]}"
"""


def test_bash_completes_a_command_and_no_store_is_made(tmp_path):
    environment = outer_environment() | {"LINKLET_DATA_DIR": str(tmp_path / "data")}
    environment["PATH"] = f"{Path(sys.executable).parent}:{environment['PATH']}"
    printed = subprocess.check_output([require("bash"), "-c", SCRIPT], env=environment, text=True)
    assert printed == "create\n"
    assert list(tmp_path.iterdir()) == []
