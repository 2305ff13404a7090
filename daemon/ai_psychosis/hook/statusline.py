"""The status line's segment: from the daemon if there is one, as that needs no slow import."""

import os
import sys

from .. import link
from ..host import folders

INPUT_WAIT_S = 0.05


def segment(data_dir: str | None = None) -> str:
    folder, where = folders.data_dir(data_dir), [folders.config_dir(), folders.working_dir()]
    where.append(_session_id())
    if (reply := link.ask(folder, link.STATUSLINE, where, [])) is not None:
        return reply.decode()
    from ..service import Service, status

    try:
        return status.segment(Service(folder), *where)
    except OSError:
        return "not recording"


def _session_id() -> str:
    """From the JSON that the client pipes in. A script in between may leave the pipe silent."""
    if sys.platform == "win32" or not sys.stdin or os.isatty(0):  # Windows cannot wait on a pipe
        return ""
    from select import select

    given = os.read(0, 1 << 16) if select([0], [], [], INPUT_WAIT_S)[0] else b""
    quoted = given.partition(b'"session_id"')[2].split(b'"', 2)
    return quoted[1].decode("utf-8", "replace").replace("\0", "") if len(quoted) > 2 else ""
