"""The type of each file that is served. Python's own table follows the system, which may be wrong.

Windows often calls .js plain text, and browsers then refuse to run it.
"""

from pathlib import Path

from starlette.responses import FileResponse

TYPES = {
    ".html": "text/html",
    ".css": "text/css",
    ".js": "text/javascript",
    ".svg": "image/svg+xml",
    ".png": "image/png",
    ".jpg": "image/jpeg",
    ".webp": "image/webp",
    ".tif": "image/tiff",
    ".gif": "image/gif",
    ".apng": "image/apng",
    ".avif": "image/avif",
    ".mp4": "video/mp4",
    ".mov": "video/quicktime",
    ".mkv": "video/x-matroska",
    ".webm": "video/webm",
}


def file_response(path: Path) -> FileResponse:
    return FileResponse(path, media_type=TYPES.get(path.suffix, "application/octet-stream"))
