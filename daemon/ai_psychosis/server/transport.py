"""Listen on a Unix socket or a named pipe. Only the holder of the daemon's lock may."""

import asyncio
import os
import sys
from collections.abc import Callable

from msgspec import Struct

from ..base import files, system
from .connection import MAX_CONNECTIONS, Connection, Switchboard


class Listener(Struct, frozen=True):
    address: str
    signpost: str  # the file by which clients find it
    close: Callable[[], None]


if sys.platform == "win32":
    from ..link import pipe

    new_event_loop = asyncio.ProactorEventLoop

    async def listen(data_dir: str, switchboard: Switchboard) -> Listener:
        loop = asyncio.get_running_loop()
        assert isinstance(loop, asyncio.ProactorEventLoop)
        name, theirs, ours = (os.urandom(16).hex().encode() for _ in range(3))
        address = rf"\\.\pipe\ai-psychosis-{name.decode()}"
        (server,) = await loop.start_serving_pipe(
            lambda: Connection(switchboard, (theirs, ours)),  # type: ignore[arg-type, return-value]
            address,
        )
        files.write_at(data_dir + pipe.CARD, 0, b" ".join([address.encode(), theirs, ours]))
        return Listener(address, data_dir + pipe.CARD, server.close)

else:
    import socket

    import uvloop

    from ..link import unix

    new_event_loop = uvloop.new_event_loop

    async def listen(data_dir: str, switchboard: Switchboard) -> Listener:
        system.private_temp_dir()
        address = unix.address(data_dir)
        files.remove(address)  # left by a daemon that was killed
        listening = socket.socket(socket.AF_UNIX)
        listening.bind(address)
        os.chmod(address, 0o600)
        server = await asyncio.get_running_loop().create_server(
            lambda: Connection(switchboard), sock=listening, backlog=MAX_CONNECTIONS
        )
        return Listener(address, address, server.close)
