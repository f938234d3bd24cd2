"""The studio's routes."""

import asyncio
import functools
import io
import logging
from collections.abc import AsyncIterator, Callable, Collection
from contextlib import asynccontextmanager
from dataclasses import asdict
from pathlib import Path
from typing import Any

from PIL import Image
from pydantic import TypeAdapter, ValidationError
from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.middleware import Middleware
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route, WebSocketRoute

from underpaint import Model, Style, Stylizer, UnderpaintError, inspect, style_names
from underpaint.studio.camera import Cameras
from underpaint.studio.content_types import file_response
from underpaint.studio.guard import UPLOADS, Guard
from underpaint.studio.jobs import Jobs
from underpaint.studio.orders import Order
from underpaint.studio.shelf import Item, Shelf

PAGE = Path(__file__).parent / "page"
MAX_WAITING = 48
IDS = TypeAdapter(list[str])


class Studio:
    def __init__(self, folder: Path, max_upload: int) -> None:
        self.shelf, self.max_upload = Shelf(folder), max_upload
        self.jobs, self.cameras = Jobs(self.shelf), Cameras(self.shelf)
        # Previews come in ever new sizes, and cannot wait for a graph to be compiled for each.
        self._model = functools.cache(lambda mode: Model.shipped(mode, any_size=True))
        self._turns, self._waiting = asyncio.Semaphore(2), 0

    def app(self, hosts: Collection[str]) -> Starlette:
        post = functools.partial(Route, methods=["POST"])
        routes = [
            Route("/api/start", self.start),
            post(UPLOADS, self.upload),
            Route("/api/files/{id}", self.download),
            Route("/api/files/{id}/facts", self.facts),
            Route("/api/files/{id}/still", self.still),
            post("/api/preview", self.preview),
            post("/api/jobs", self.order),
            Route("/api/jobs/{id}", self.status),
            post("/api/keep", self.keep),
            post("/api/forget", self.forget),
            WebSocketRoute("/api/camera", self.cameras.serve),
            Route("/", self.page),
            Route("/{name}", self.page),
        ]
        failures = UnderpaintError, HTTPException, ValidationError, ClientDisconnect
        return Starlette(
            routes=routes,
            middleware=[Middleware(Guard, hosts, self.max_upload)],
            exception_handlers=dict.fromkeys(failures, self._explain),
            lifespan=self._lifespan,
        )

    async def page(self, request: Request) -> Response:
        files = {path.name: path for path in PAGE.iterdir()}
        if (path := files.get(request.path_params.get("name", "index.html"))) is None:
            raise HTTPException(404)
        return file_response(path)

    async def start(self, _: Request) -> Response:
        styles = [{"name": name, "about": Style.of(name).about} for name in style_names()]
        return JSONResponse({"styles": styles, "max_upload": self.max_upload})

    async def upload(self, request: Request) -> Response:
        """The body is the file. It is kept only if it can be read as its `role` needs."""
        role, size = request.query_params.get("role"), request.headers.get("content-length", 0)
        item = self.shelf.add(".style" if role == "saved-style" else "", int(size))
        try:
            with item.path.open("wb") as file:
                async for chunk in request.stream():
                    file.write(chunk)
            if role in ("style", "saved-style"):
                await self._work(item.style)
            facts = await self._work(self._facts, item) if role == "source" else {}
        except BaseException:
            self.shelf.forget(item.id)
            raise
        return JSONResponse({"id": item.id} | facts)

    async def download(self, request: Request) -> Response:
        if not (path := self._item(request).path).is_file():
            raise HTTPException(409, "This is not ready.")
        return file_response(path)

    async def facts(self, request: Request) -> Response:
        return JSONResponse(await self._work(self._facts, self._item(request)))

    async def still(self, request: Request) -> Response:
        item = self._item(request)
        return await self._work(lambda: _shown(Image.fromarray(self.shelf.preview(item).pixels)))

    async def preview(self, request: Request) -> Response:
        order = Order.model_validate_json(await request.body())

        def paint() -> Response:
            stylizer = order.look.stylizer(self.shelf, self._model(order.look.mode or "art"))
            return _shown(stylizer(self.shelf.preview(self.shelf[order.source]).pixels))

        return await self._work(paint)

    async def order(self, request: Request) -> Response:
        return JSONResponse(
            {"id": self.jobs.start(Order.model_validate_json(await request.body()))}
        )

    async def status(self, request: Request) -> Response:
        return JSONResponse(self.jobs.status(request.path_params["id"]))

    async def keep(self, request: Request) -> Response:
        ids = IDS.validate_json(await request.body())
        return JSONResponse([self.shelf[id].id for id in ids if id in self.shelf.items])

    async def forget(self, request: Request) -> Response:
        for id in IDS.validate_json(await request.body()):
            self.shelf.forget(id)
        return JSONResponse({})

    def _item(self, request: Request) -> Item:
        return self.shelf[request.path_params["id"]]

    def _facts(self, item: Item) -> dict[str, Any]:
        small, hidden = self.shelf.preview(item), None
        try:
            hidden = None if small.moves else inspect(item.path)
        except UnderpaintError as error:  # damaged, or hidden by a trained model
            item.notes.append(self.shelf.plain(error))
        facts = {"id": item.id, "size": small.size, "moves": small.moves, "notes": item.notes}
        return facts | {"hidden": hidden and asdict(hidden)}

    def _warm_up(self) -> None:
        """Compile both models, so that the first preview of each mode is as quick as the rest."""
        for mode in ("art", "photo"):
            Stylizer(style_names()[0], model=self._model(mode), stroke=2)(
                Image.new("RGB", (64, 64))
            )

    async def _work[T](self, function: Callable[..., T], *arguments: object) -> T:
        """Call a function off the event loop, two at a time. Refuses if too many wait."""
        if self._waiting >= MAX_WAITING:
            raise HTTPException(429, "The studio is busy. Try again in a moment.")
        self._waiting += 1
        try:
            async with self._turns:
                return await run_in_threadpool(function, *arguments)
        finally:
            self._waiting -= 1

    async def _explain(self, _: Request, error: Exception) -> Response:
        if isinstance(error, HTTPException):
            return JSONResponse({"error": error.detail}, error.status_code)
        if isinstance(error, ValidationError):
            first = error.errors()[0]
            error = ValueError(f"{'.'.join(map(str, first['loc'])) or 'request'}: {first['msg']}")
        return JSONResponse({"error": self.shelf.plain(error)}, 400)

    @asynccontextmanager
    async def _lifespan(self, _: Starlette) -> AsyncIterator[None]:
        async def sweep() -> None:
            await self._work(self._warm_up)
            while True:
                await asyncio.sleep(60)
                self.shelf.sweep()

        logging.getLogger("underpaint").addHandler(self.shelf)
        sweeper = asyncio.create_task(sweep())
        yield
        sweeper.cancel()
        self.shelf.sweep(idle=0)  # which cancels every job
        await run_in_threadpool(self.jobs.pool.shutdown)
        logging.getLogger("underpaint").removeHandler(self.shelf)


def _shown(picture: Image.Image) -> Response:
    """The picture, in the format that is quickest to encode for a browser."""
    buffer, kind = io.BytesIO(), "png" if picture.mode == "RGBA" else "jpeg"
    picture.save(buffer, kind, quality=92, subsampling="4:4:4", compress_level=0)
    return Response(buffer.getvalue(), media_type=f"image/{kind}")
