"""Whether visits reach the database."""

import time
from shlex import quote

from linklet.doctor.findings import Finding
from linklet.settings import Settings
from linklet.visits.backlog import STALLS, Backlog, Stall, spool_folder, spool_limit


def check_counting(settings: Settings, site_id: str) -> Finding:
    backlog = Backlog(spool_folder(settings, site_id), spool_limit(settings))
    if (stall := backlog.stall(time.time())) is None:
        return Finding("ok", "No visits are held up in the spool.")
    folder = quote(str(backlog.folder))
    remedies: dict[Stall, str] = {
        "waiting": f"They are safe in {folder}. Start the server; if it runs, its log says why.",
        "no room": f"Free disk space for {folder}. If visits wait there, the log says why.",
        "unwritable": f"Let the server's user write to {folder}. The server's log has the error.",
    }
    return Finding("problem", STALLS[stall], remedies[stall])
