"""Listen on loopback for clients that have the token.

The protocol is lines of JSON over plain TCP. A browser begins every connection with a line of its own,
so a page cannot give the token, even if it knew it.
"""

import contextlib
import secrets
import socket
import threading
from collections.abc import Iterator

from web3sentinel.serve.channel import Channel
from web3sentinel.serve.peer import Peer
from web3sentinel.serve.session import Session

_GREETING_SECONDS = 5


@contextlib.contextmanager
def serving() -> Iterator[tuple[int, str]]:
    """Yields the port and the token. On closing, every client's chains and apps are ended."""
    token, sessions = secrets.token_hex(32), list[Session]()

    def accept() -> None:
        with contextlib.suppress(OSError):  # it has been closed
            while True:
                threading.Thread(target=serve, args=[listener.accept()[0]], daemon=True).start()

    def serve(connection: socket.socket) -> None:
        with connection, contextlib.suppress(OSError), connection.makefile("rwb") as stream:
            connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            connection.settimeout(_GREETING_SECONDS)
            if secrets.compare_digest(stream.readline(len(token) + 1), f"{token}\n".encode()):
                connection.settimeout(None)
                sessions.append(session := Session())
                try:
                    Peer(Channel(stream), session).serve()
                finally:
                    session.close()

    with socket.create_server(("127.0.0.1", 0)) as listener:
        threading.Thread(target=accept, daemon=True).start()
        try:
            yield listener.getsockname()[1], token
        finally:
            for session in sessions:
                session.close()
