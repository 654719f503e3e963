"""The connections. They live on their own thread, so no client can hold up tracking."""

import asyncio
import codecs
import logging
import socket
import threading
from collections.abc import Callable
from contextlib import suppress

from gazeline.core.errors import GazelineError
from gazeline.serve.opengaze.messages import MAX_MESSAGE_BYTES, Request, Splitter

log = logging.getLogger(__name__)
MAX_CLIENTS = 32
MAX_BACKLOG_BYTES = 500_000
IGNORED_AT_FIRST = b" \t\r\n" + codecs.BOM_UTF8
PAUSE_BETWEEN_READS_S = 0.01


class Client:
    def __init__(self, writer: asyncio.StreamWriter) -> None:
        self.writer = writer
        self.switches: set[str] = set()
        self.zeros_s: list[float] = []
        """When it sent markers of 0 that have not been followed by another yet."""

    def send(self, message: bytes, droppable: bool = False) -> None:
        """A client far behind misses records; one that lets replies pile up too is cut off."""
        transport = self.writer.transport
        backlog = transport.get_write_buffer_size()
        if backlog > 2 * MAX_BACKLOG_BYTES:
            transport.abort()
        elif not transport.is_closing() and not (droppable and backlog > MAX_BACKLOG_BYTES):
            transport.write(message)


class Server:
    def __init__(
        self, host: str, port: int, answer: Callable[[Client, Request | None], bytes]
    ) -> None:
        try:
            listener = socket.create_server(
                (host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET
            )
        except OSError as error:
            raise GazelineError(f"Cannot listen on {host} port {port}: {error.strerror}.") from None
        self.port: int = listener.getsockname()[1]
        self.clients: set[Client] = set()
        self.loop, self._answer = asyncio.new_event_loop(), answer
        self._server = self.loop.run_until_complete(
            asyncio.start_server(self._serve, sock=listener)
        )
        self._thread = threading.Thread(target=self.loop.run_forever, daemon=True)
        self._thread.start()

    async def _serve(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        client, splitter, opening = Client(writer), Splitter(), b""
        try:
            if len(self.clients) >= MAX_CLIENTS:
                return
            self.clients.add(client)
            while data := await reader.read(MAX_MESSAGE_BYTES):
                opening = (opening + data.translate(None, IGNORED_AT_FIRST))[: len(b"<GET")]
                if not (b"<GET".startswith(opening) or b"<SET".startswith(opening)):
                    return  # a web page, or any other protocol, must not be able to give orders
                for request in splitter.feed(data):
                    client.send(self._answer(client, request))
                await asyncio.sleep(PAUSE_BETWEEN_READS_S)
        except ValueError:
            log.warning("Closed a client whose message passed %d bytes.", MAX_MESSAGE_BYTES)
        except (OSError, asyncio.CancelledError):
            pass
        finally:
            self.clients.discard(client)
            writer.transport.abort()

    async def _shut_down(self) -> None:
        self._server.close()
        await asyncio.sleep(0.05)  # for the last records to leave
        others = asyncio.all_tasks() - {asyncio.current_task()}
        for task in others:
            task.cancel()
        await asyncio.gather(*others, return_exceptions=True)

    def close(self) -> None:
        with suppress(TimeoutError):
            asyncio.run_coroutine_threadsafe(self._shut_down(), self.loop).result(timeout=2)
        self.loop.call_soon_threadsafe(self.loop.stop)
        self._thread.join()
        self.loop.close()
