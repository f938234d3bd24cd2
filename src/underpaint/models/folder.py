"""Reading and writing a model folder's card, and checking its files."""

import json
import zlib
from dataclasses import replace
from pathlib import Path

import numpy as np

from underpaint.errors import UnderpaintError, blame
from underpaint.models.manifest import FORMAT, Manifest, from_json, to_json
from underpaint.models.migration import upgrade

CARD = "card.json"
SHIPPED = Path(__file__).parent
ZERO_RUN = 32_768  # bytes; trained weights have no such run of zeros, even with dead channels


def read_manifest(folder: Path) -> Manifest:
    """The manifest of a folder of any format. Raises `UnderpaintError` with what is wrong."""
    try:
        text = (folder / CARD).read_bytes()
    except (OSError, ValueError) as error:
        raise UnderpaintError(
            f"{folder}: not a model folder (`underpaint export` makes one from a run)"
        ) from error
    with blame(folder / CARD, "not a model's card", ValueError, RecursionError):
        card = json.loads(text)
        if not isinstance(card, dict) or type(card.get("format")) is not int:
            raise ValueError("it has no format number")
        if card["format"] > FORMAT:
            raise UnderpaintError(f"{folder}: made by a newer Underpaint; upgrade to use it")
        return from_json(card if card["format"] == FORMAT else upgrade(card, folder))


def write_manifest(folder: Path, manifest: Manifest) -> None:
    """Write the card of a folder that holds its graphs, as NAME.onnx, and their weights."""
    graphs = {path.stem: path.name for path in sorted(folder.glob("*.onnx"))}
    files = [*graphs.values(), *_weights_in(folder)]
    checksums = {name: zlib.crc32((folder / name).read_bytes()) for name in files}
    card = to_json(replace(manifest, graphs=graphs, checksums=checksums))
    (folder / CARD).write_text(json.dumps(card, indent=1) + "\n", newline="\n")


def check_files(folder: Path, manifest: Manifest) -> None:
    """Raise `UnderpaintError` for the first file of graphs or weights that is missing or damaged.

    Older cards have no checksums, so there only plain damage to the weights shows.
    """
    for name in dict.fromkeys(
        [*manifest.graphs.values(), *manifest.checksums, *_weights_in(folder)]
    ):
        with blame(folder / name, "is damaged", ValueError, KeyError, TypeError, AttributeError):
            data = (folder / name).read_bytes()
            if name not in manifest.checksums:
                if not manifest.checksums and name.endswith(".safetensors"):
                    _check_weights(data)
            elif zlib.crc32(data) != manifest.checksums[name]:
                raise ValueError("its checksum is not the card's")


def _weights_in(folder: Path) -> list[str]:
    """The names of its weights files, but not the hidden twins that macOS makes on other disks."""
    return sorted(path.name for path in folder.glob("[!.]*.safetensors"))


def _check_weights(data: bytes) -> None:
    """Raise `ValueError` if a safetensors file of float16 is cut short, blanked or garbled."""
    start = 8 + int.from_bytes(data[:8], "little")
    for entry in json.loads(data[8:start]).values():
        if entry.get("shape"):  # not batch norm's count of steps, which may overflow
            begin, end = entry["data_offsets"]
            halves = np.frombuffer(data, "<u2", (end - begin) // 2, start + begin)
            if (halves & 0x7C00).max(initial=0) == 0x7C00:  # the exponent of infinity and NaN
                raise ValueError("some weights are not numbers")
    if bytes(min(ZERO_RUN, len(data) // 4)) in data:
        raise ValueError("a long run of its weights is zero")
