"""The socket that the studio listens on, and the folder that holds its files."""

import ipaddress
import socket
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import uvicorn

from underpaint.errors import UnderpaintError, blame
from underpaint.studio.studio import Studio

MAX_FRAME_BYTES = 4_000_000


@dataclass(frozen=True)
class Site:
    """Already listening, so a browser may be sent to `url` before `run` is called."""

    url: str
    is_local: bool
    studio: Studio
    server: uvicorn.Server
    listener: socket.socket

    def run(self) -> None:
        """Until it is interrupted, or `server.should_exit` is set."""
        self.server.run([self.listener])


@contextmanager
def site(
    styles: Path, host: str = "127.0.0.1", port: int = 0, max_upload: int = 2 * 10**9
) -> Iterator[Site]:
    """Port 0 takes a free one. Afterwards all files are removed, but those kept in `styles`."""
    with blame(f"{host} port {port}", "cannot be listened on", OverflowError, UnicodeError):
        family, *_, (address, *_) = socket.getaddrinfo(host, None, type=socket.SOCK_STREAM)[0]
        if ipaddress.ip_address(address).is_unspecified:
            raise UnderpaintError(f"{host}: name the one address that the page will be opened at")
        listener = socket.create_server((address, port), family=family)
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    with listener, tempfile.TemporaryDirectory(prefix="underpaint-") as folder:
        is_local = ipaddress.ip_address(address).is_loopback
        studio = Studio(Path(folder), styles, max_upload)
        config = uvicorn.Config(
            studio.app({host.lower(), *(["localhost"] * is_local)}),
            log_level="warning",
            proxy_headers=False,
            ws_max_size=MAX_FRAME_BYTES,
            ws_per_message_deflate=False,
            timeout_graceful_shutdown=2,
        )
        url = f"http://{f'[{host}]' if ':' in host else host}:{listener.getsockname()[1]}/"
        yield Site(url, is_local, studio, uvicorn.Server(config), listener)
