import os
import pty
import subprocess

from tests.support.site import LINKLET


def test_a_deleted_link_is_listed_restored_and_erased(new_site):
    site = new_site()
    site.run("shorten", "example.com", "--code", "menu", "--ttl", "never")
    site.run("delete", "menu")
    assert site.run("trash", "list").stdout.split("\t")[1] == "menu"
    assert site.run("trash", "restore", "menu").stdout == f"{site.url}/menu\n"
    site.run("delete", "menu")
    assert site.run("trash", "empty", check=False).returncode == 2
    assert site.run("trash", "empty", "--yes").stderr == "Links erased: 1\n"
    assert "in the trash" in site.run("trash", "restore", "menu", check=False).stderr


def test_a_bulk_job_asks_at_a_terminal_and_prints_how_to_undo_it(new_site):
    site = new_site()
    site.run("shorten", "example.com", "--code", "menu")

    def answering(answer):
        ours, theirs = pty.openpty()
        with os.fdopen(ours, "w") as keyboard, os.fdopen(theirs) as terminal:
            print(answer, file=keyboard, flush=True)
            command = [*LINKLET, "links", "delete", "--all"]
            return subprocess.run(
                command, stdin=terminal, capture_output=True, text=True, env=site.environment
            )

    declined = answering("n")
    assert (declined.returncode, "Delete this link?" in declined.stderr) == (1, True)
    undo = answering("y").stderr.partition("To undo this: linklet ")[2].split()
    assert site.run("expand", "menu", check=False).returncode == 1
    site.run(*undo)
    assert site.run("expand", "menu").stdout == "https://example.com/\n"
