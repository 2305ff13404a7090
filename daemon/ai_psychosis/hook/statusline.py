"""The status line's segment: from the daemon if there is one, as that needs no slow import."""

from .. import link
from ..host import folders


def segment(data_dir: str | None = None) -> str:
    folder, where = folders.data_dir(data_dir), [folders.config_dir(), folders.working_dir()]
    if (reply := link.ask(folder, link.STATUSLINE, where, [])) is not None:
        return reply.decode()
    from ..service import Service, status

    try:
        return status.segment(Service(folder), *where)
    except OSError:
        return "not recording"
