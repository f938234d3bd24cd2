"""The studio's routes."""

import asyncio
import functools
import logging
from collections.abc import AsyncIterator, Collection
from contextlib import asynccontextmanager
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter
from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.middleware import Middleware
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route, WebSocketRoute

from underpaint.media.video.formats import FORMATS
from underpaint.studio.camera import Cameras
from underpaint.studio.content_types import file_response
from underpaint.studio.gallery import Gallery
from underpaint.studio.guard import UPLOADS, Guard
from underpaint.studio.jobs import Jobs
from underpaint.studio.lanes import Lane
from underpaint.studio.orders import MAX_STYLES, Keeping, Order, View
from underpaint.studio.sessions import Report, Sessions
from underpaint.studio.shelf import Item, Shelf
from underpaint.studio.sources import facts_of, mask_facts
from underpaint.studio.views import Views, shown
from underpaint.studio.wording import EXPECTED

PAGE = Path(__file__).parent / "page"
SUFFIXES = {"saved-style": ".style", "lut": ".cube"}  # of the uploads that are known by their names
SWEEP = 5  # seconds
IDS = TypeAdapter(list[str])


class Studio:
    def __init__(self, folder: Path, styles: Path, max_upload: int) -> None:
        """Files go in `folder`, and the styles that the user keeps in `styles`."""
        self.shelf, self.max_upload = Shelf(folder), max_upload
        self.gallery, self.sessions = Gallery(self.shelf, styles), Sessions(self.shelf)
        self.views, self.jobs = Views(self.gallery), Jobs(self.gallery)
        self.cameras = Cameras(self.gallery)
        self._reading, self._quick, self._painting, self._idle = map(Lane, (2, 3, 2, 1))

    def app(self, hosts: Collection[str]) -> Starlette:
        post = functools.partial(Route, methods=["POST"])
        routes = [
            Route("/api/start", self.start),
            Route("/api/sessions/{id}", self.recall),
            post("/api/sessions/{id}", self.report),
            post(UPLOADS, self.upload),
            Route("/api/files/{id}", self.download),
            Route("/api/files/{id}/facts", self.facts),
            Route("/api/files/{id}/frames/{time:float}", self.frame),
            post("/api/forget", self.forget),
            post("/api/styles", self.keep_style),
            Route("/api/styles/{id}", self.style_file),
            Route("/api/styles/{id}/picture", self.style_picture),
            post("/api/styles/{id}/discard", self.discard_style),
            post("/api/preview", self.preview),
            post("/api/jobs", self.order),
            Route("/api/jobs/{id}", self.status),
            WebSocketRoute("/api/camera", self.cameras.serve),
            Route("/", self.page),
            Route("/{name}", self.page),
        ]
        return Starlette(
            routes=routes,
            middleware=[Middleware(Guard, hosts, self.max_upload)],
            exception_handlers=dict.fromkeys([*EXPECTED, ClientDisconnect], self._explain),
            lifespan=self._lifespan,
        )

    async def page(self, request: Request) -> Response:
        files = {path.name: path for path in PAGE.iterdir()}
        if (path := files.get(request.path_params.get("name", "index.html"))) is None:
            raise HTTPException(404)
        return file_response(path)

    async def start(self, _: Request) -> Response:
        codecs = {suffix[1:]: format.codecs for suffix, format in FORMATS.items()}
        limits = {"max_upload": self.max_upload, "max_styles": MAX_STYLES, "codecs": codecs}
        return JSONResponse({"styles": await self._quick.run(self.gallery.listing)} | limits)

    async def recall(self, request: Request) -> Response:
        return JSONResponse({"state": self.sessions.state(request.path_params["id"])})

    async def report(self, request: Request) -> Response:
        report = Report.model_validate_json(await request.body())
        return JSONResponse({"lost": self.sessions.hear(request.path_params["id"], report)})

    async def upload(self, request: Request) -> Response:
        """The body is the file. It is kept only if it can be read as its `role` needs."""
        role, size = request.query_params.get("role", ""), request.headers.get("content-length", 0)
        item = self.shelf.add(SUFFIXES.get(role, ""), int(size))
        try:
            with item.path.open("wb") as file:
                async for chunk in request.stream():
                    file.write(chunk)
            facts = await self._reading.run(lambda: self._read(item, role, request), request)
            if await request.is_disconnected():  # nobody will learn its id
                raise ClientDisconnect
        except BaseException:
            self.shelf.forget(item.id)
            raise
        item.told = len(item.notes)
        return JSONResponse({"id": item.id} | facts)

    async def download(self, request: Request) -> Response:
        if not (path := self._item(request).path).is_file():
            raise HTTPException(409, "This is not ready.")
        return file_response(path)

    async def facts(self, request: Request) -> Response:
        item = self._item(request)
        return JSONResponse(await self._reading.run(lambda: facts_of(item, self.views)))

    async def frame(self, request: Request) -> Response:
        return await self._idle.run(lambda: shown(self.views.frame(**request.path_params)), request)

    async def forget(self, request: Request) -> Response:
        for id in IDS.validate_json(await request.body()):
            self.shelf.forget(id)
        return JSONResponse({})

    async def keep_style(self, request: Request) -> Response:
        style = Keeping.model_validate_json(await request.body())
        id = await self._reading.run(lambda: self.gallery.keep(style.id, style.name))
        return JSONResponse({"id": id})

    async def discard_style(self, request: Request) -> Response:
        self.gallery.discard(request.path_params["id"])
        return JSONResponse({})

    async def style_file(self, request: Request) -> Response:
        def saved() -> Response:
            style, item = self.gallery[request.path_params["id"]], self.shelf.add(".style")
            try:
                style.save(item.path)
                return Response(item.path.read_bytes(), media_type="application/octet-stream")
            finally:
                self.shelf.forget(item.id)

        return await self._reading.run(saved)

    async def style_picture(self, request: Request) -> Response:
        id, is_large = request.path_params["id"], "large" in request.query_params
        return await self._reading.run(lambda: shown(self.views.style(id, is_large)))

    async def preview(self, request: Request) -> Response:
        view = View.model_validate_json(await request.body())
        lane = self._painting if view.kind == "painting" else self._quick
        if view.side or view.kind in ("tile", "groundwork"):  # nobody is waiting for these
            lane = self._idle
        make = getattr(self.views, view.kind)
        return await lane.run(lambda: shown(make(view), view.side), request)

    async def order(self, request: Request) -> Response:
        order = Order.model_validate_json(await request.body())
        return JSONResponse({"id": self.jobs.start(order)})

    async def status(self, request: Request) -> Response:
        return JSONResponse(self.jobs.status(request.path_params["id"]))

    def _item(self, request: Request) -> Item:
        return self.shelf[request.path_params["id"]]

    def _read(self, item: Item, role: str, request: Request) -> dict[str, Any]:
        if role == "source":
            return facts_of(item, self.views)
        if role == "mask":
            source = self.shelf[request.query_params.get("source", "")]
            return mask_facts(item, source, self.views)
        return self.gallery.describe(item.id) if role in ("style", *SUFFIXES) else {}

    async def _explain(self, _: Request, error: Exception) -> Response:
        status = error.status_code if isinstance(error, HTTPException) else 400
        return JSONResponse({"error": self.shelf.explain(error)}, status)

    @asynccontextmanager
    async def _lifespan(self, _: Starlette) -> AsyncIterator[None]:
        async def sweep() -> None:
            await self._idle.run(self.views.warm_up)
            while True:
                await asyncio.sleep(SWEEP)
                self.sessions.sweep()
                self.shelf.sweep()

        logging.getLogger("underpaint").addHandler(self.shelf)
        sweeper = asyncio.create_task(sweep())
        yield
        sweeper.cancel()
        self.shelf.sweep(idle=0)  # which cancels every job
        await run_in_threadpool(self.jobs.pool.shutdown)
        logging.getLogger("underpaint").removeHandler(self.shelf)
