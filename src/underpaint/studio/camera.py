"""The live camera: over one socket come looks as text and frames as JPEG, and paintings go back.

The page sends a frame only when it has room for the answer, so frames are dropped at the camera.
"""

import io
from collections import deque
from collections.abc import Iterator

from PIL import Image
from starlette.concurrency import run_in_threadpool
from starlette.websockets import WebSocket, WebSocketDisconnect

from underpaint import UnderpaintError
from underpaint.studio.gallery import Gallery
from underpaint.studio.orders import LOOK
from underpaint.studio.wording import EXPECTED

MAX_CAMERAS = 2
MAX_PIXELS = 1920 * 1080


class Camera:
    def __init__(self, gallery: Gallery) -> None:
        self.gallery = gallery
        self._frames: deque[Image.Image] = deque()
        self._paintings: Iterator[Image.Image] | None = None

    def choose(self, look: str) -> None:
        stylizer = LOOK.validate_json(look).stylizer(self.gallery)
        paintings = stylizer.stream(iter(self._frames.pop, None), real_time=True)
        self._paintings = map(Image.fromarray, paintings)

    def paint(self, data: bytes) -> bytes:
        try:
            frame = Image.open(io.BytesIO(data), formats=["JPEG"])
        except (OSError, Image.DecompressionBombError) as error:
            raise UnderpaintError("a frame must be a JPEG") from error
        if self._paintings is None or frame.width * frame.height > MAX_PIXELS:
            raise UnderpaintError("a frame needs a look first, and may be up to 1080p")
        self._frames.append(frame)
        next(self._paintings).save(buffer := io.BytesIO(), "JPEG", quality=88)
        return buffer.getvalue()


class Cameras:
    def __init__(self, gallery: Gallery) -> None:
        self.gallery, self.count = gallery, 0

    async def serve(self, socket: WebSocket) -> None:
        await socket.accept()
        self.count += 1
        try:
            await socket.send_text(await self._converse(socket))
            await socket.close()
        except WebSocketDisconnect:
            pass
        finally:
            self.count -= 1

    async def _converse(self, socket: WebSocket) -> str:
        """Answer frames until the page leaves or something goes wrong, and give the message."""
        if self.count > MAX_CAMERAS:
            return "Other tabs are using the camera."
        camera = Camera(self.gallery)
        try:
            while (message := await socket.receive())["type"] == "websocket.receive":
                if (data := message.get("bytes")) is None:
                    await run_in_threadpool(camera.choose, message["text"])
                else:
                    await socket.send_bytes(await run_in_threadpool(camera.paint, data))
        except EXPECTED as error:
            return self.gallery.shelf.explain(error)
        raise WebSocketDisconnect
