"""What a page may ask for. Files are named by their ids alone."""

from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field

from underpaint import Style, Stylizer, style_names
from underpaint.studio.shelf import Shelf

Few = Field(max_length=8)


class Look(BaseModel):
    model_config = ConfigDict(extra="forbid")

    styles: Annotated[list[str], Few] = []
    """Ids, or the names of shipped styles."""
    weights: Annotated[list[float], Few] | None = None
    masks: Annotated[list[str], Few] = []
    mode: Literal["art", "photo"] = "art"
    strength: float = 1
    keep_colors: bool = False
    stroke: float | Literal["auto", "native"] = "auto"
    size: int | None = None

    def stylizer(self, shelf: Shelf, **others: Any) -> Stylizer:
        styles = [Style.of(s) if s in style_names() else shelf[s].style() for s in self.styles]
        masks = [shelf[id].path for id in self.masks]
        return Stylizer(
            styles, mask=masks, **self.model_dump(exclude={"styles", "masks"}), **others
        )


class Order(BaseModel):
    model_config = ConfigDict(extra="forbid")

    source: str
    look: Look = Look()
    task: Literal["stylize", "restore", "restyle", "lut", "save-style"] = "stylize"
    format: Literal["png", "jpg", "webp", "tif", "mp4", "mov", "mkv", "webm", "gif"] = "png"
    reversible: bool = False
    passphrase: str | None = None

    @property
    def suffix(self) -> str:
        return {"lut": ".cube", "save-style": ".style"}.get(self.task, f".{self.format}")
