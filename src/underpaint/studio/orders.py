"""What a page may ask for. Files are named by their ids alone."""

from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field, TypeAdapter
from pydantic.dataclasses import dataclass

from underpaint import Model, Style, Stylizer, style_names
from underpaint.options import Options, options_in
from underpaint.studio.shelf import Shelf

FEW = Field(max_length=8)
NO_OTHER_KEYS = ConfigDict(extra="forbid")


@dataclass(frozen=True, kw_only=True, config=NO_OTHER_KEYS)
class Look(Options):
    """The options, with the styles and masks that they apply to."""

    styles: Annotated[tuple[str, ...], FEW] = ()
    """Ids, or the names of shipped styles."""
    weights: Annotated[tuple[float, ...], FEW] | None = None
    masks: Annotated[tuple[str, ...], FEW] = ()

    def stylizer(
        self,
        shelf: Shelf,
        model: Model | None = None,
        reversible: bool = False,
        passphrase: str | None = None,
    ) -> Stylizer:
        return Stylizer(
            [Style.of(x) if x in style_names() else shelf[x].style() for x in self.styles],
            weights=self.weights,
            mask=[shelf[id].path for id in self.masks],
            model=model,
            reversible=reversible,
            passphrase=passphrase,
            **options_in(self),
        )


LOOK = TypeAdapter(Look)


class Order(BaseModel):
    """A preview or a job."""

    model_config = NO_OTHER_KEYS

    source: str
    look: Look = Look()
    task: Literal["stylize", "restore", "restyle", "lut", "save-style"] = "stylize"
    format: Literal["png", "jpg", "webp", "tif", "mp4", "mov", "mkv", "webm", "gif"] = "png"
    reversible: bool = False
    passphrase: str | None = None

    @property
    def suffix(self) -> str:
        return {"lut": ".cube", "save-style": ".style"}.get(self.task, f".{self.format}")
