import json

import pytest

from linklet import Linklet
from tests.support.site import Site


class Terminal(Site):
    """A site with no server, and a store that exists already, so that no command announces it."""

    def __init__(self, folder):
        super().__init__(folder, base_url="https://sho.rt")
        # Arranges and inspects links without the cost of a process.
        self.links = Linklet(**self.settings)

    def lines(self, *arguments, stdin=""):
        """The output of a command that succeeds, with nothing on standard error."""
        result = self.run(*arguments, stdin=stdin)
        assert result.stderr == ""
        return result.stdout.splitlines()

    def objects(self, *arguments, stdin=""):
        return [json.loads(line) for line in self.lines(*arguments, "--json", stdin=stdin)]

    def failure(self, *arguments):
        """The one line of a command that exits with 1 and prints no result."""
        result = self.run(*arguments, check=False)
        assert (result.returncode, result.stdout) == (1, "")
        [line] = result.stderr.splitlines()
        assert line.startswith("linklet: ")
        return line.removeprefix("linklet: ")


@pytest.fixture
def cli(tmp_path):
    with Terminal(tmp_path) as terminal, terminal.links:
        yield terminal
