"""The library's errors and notes, reworded for someone who sees no paths and no libraries."""

import re
from pathlib import Path

from pydantic import ValidationError
from starlette.exceptions import HTTPException

from underpaint import UnderpaintError

EXPECTED = UnderpaintError, HTTPException, ValidationError
UNEXPECTED = "This went wrong inside Underpaint; its terminal has the details."
REWORDED = {
    r"left out data track \d+.*": "the camera's own data, such as position and motion, is not kept",
}


def sentence(problem: object, folder: Path) -> str:
    """An `EXPECTED` error or a note, without the paths within `folder`."""
    if isinstance(problem, HTTPException):
        return problem.detail
    if isinstance(problem, ValidationError):
        field = next((x for x in problem.errors()[0]["loc"][::-1] if isinstance(x, str)), "request")
        return f"The studio cannot use this {field.replace('_', ' ')}."
    first, *others = str(problem).split(str(folder))
    # Within the folder, no path has a space.
    text = "".join([first, *(part.partition(" ")[2] for part in others)]).rstrip(". ")
    if getattr(problem, "__cause__", None) and text.endswith(")"):
        text = text.partition(" (")[0]  # `blame` quotes the library that failed
    text = next((new for old, new in REWORDED.items() if re.fullmatch(old, text)), text)
    return f"{text[:1].upper()}{text[1:]}."
