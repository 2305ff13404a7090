"""One client: read a request as `link` frames it, write the reply, hang up."""

import asyncio
from collections.abc import Awaitable, Callable

from msgspec import Struct

from .. import link

MAX_CONNECTIONS = 128
CONNECTION_WAIT_S = 5


class Request(Struct, frozen=True):
    kind: str
    version: str
    expiry: float
    fields: list[str]
    payload: bytearray


class Switchboard:
    """The open connections. `answer` returns a reply's body, or None to decline."""

    def __init__(
        self, answer: Callable[[Request], Awaitable[bytes | None]], on_full: Callable[[], None]
    ):
        self.answer = answer
        self._on_full = on_full
        self._open: dict[Connection, None] = {}

    def add(self, connection: "Connection") -> None:
        if len(self._open) >= MAX_CONNECTIONS:
            # A real hook is done in a millisecond, so the oldest is one that says nothing.
            next(iter(self._open)).drop()
            self._on_full()
        self._open[connection] = None

    def remove(self, connection: "Connection") -> None:
        self._open.pop(connection, None)


class Connection(asyncio.Protocol):
    def __init__(self, switchboard: Switchboard, secrets: tuple[bytes, bytes] | None = None):
        self._switchboard = switchboard
        self._secrets = secrets  # the client's and ours, where the transport proves nothing
        self._received = bytearray()
        self._replying: asyncio.Task[None] | None = None

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self._transport: asyncio.WriteTransport = transport  # type: ignore[assignment]
        self._timer = asyncio.get_running_loop().call_later(CONNECTION_WAIT_S, self.drop)
        self._switchboard.add(self)

    def connection_lost(self, exc: Exception | None) -> None:
        self._timer.cancel()
        self._switchboard.remove(self)
        self._received = bytearray()

    def eof_received(self) -> bool:
        """A client that has shut its own half still gets its reply."""
        return self._replying is not None

    def drop(self) -> None:
        self._switchboard.remove(self)
        self._transport.abort()

    def data_received(self, data: bytes) -> None:
        if self._replying:  # one request a connection
            return
        self._received += data
        try:
            request = self._request() if self._is_trusted() else None
        except ValueError:
            self.drop()
            return
        if request:
            self._replying = asyncio.create_task(self._reply(request))

    async def _reply(self, request: Request) -> None:
        reply = link.frame_reply(await self._switchboard.answer(request))
        if not self._transport.is_closing():
            self._transport.write(reply)
            self._transport.close()

    def _is_trusted(self) -> bool:
        if self._secrets and len(self._received) >= len(self._secrets[0]):
            if self._received != self._secrets[0]:
                raise ValueError("wrong secret")
            self._transport.write(self._secrets[1])
            self._received.clear()
            self._secrets = None
        return self._secrets is None

    def _request(self) -> Request | None:
        if not (header := link.unframe(self._received)):
            return None
        payload, self._received = self._received, bytearray()
        return Request(*header, payload)
