import io
import struct
import subprocess
import sys
import threading
import warnings
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from PIL import ExifTags, Image
from samples import error, photo, save

from underpaint import UnderpaintError
from underpaint.media.decoding import decoding
from underpaint.media.files import is_clip
from underpaint.media.pictures import read_picture

Tag = ExifTags.Base
JPEGS = [{}, {"optimize": True}, {"progressive": True}, {"restart_marker_rows": 1}]


class Stalled(Image.Image):
    """A picture whose decoding lasts until it is told to end."""

    def __init__(self):
        super().__init__()
        self.begun, self.go_on = threading.Event(), threading.Event()
        self.im, self._mode, self._size = Image.new("RGB", (4, 4)).im, "RGB", (4, 4)

    def load(self):
        self.begun.set()
        assert self.go_on.wait(60)
        warnings.warn("broken metadata", stacklevel=1)
        return super().load()


def test_threads_decode_independently_and_disturb_nobody():
    before = Image.MAX_IMAGE_PIXELS, list(warnings.filters)
    first, second = Stalled(), Stalled()
    with ThreadPoolExecutor(2) as pool:
        reads = []
        for image in (first, second):
            reads.append(pool.submit(read_picture, image))
            assert image.begun.wait(60)
        assert np.array_equal(read_picture(save(photo(), "a.png")), photo())
        assert before[0] == Image.MAX_IMAGE_PIXELS
        with pytest.raises(UserWarning):
            warnings.warn("the program's own", stacklevel=1)
        for image, read in zip((first, second), reads, strict=True):  # not in nested order
            image.go_on.set()
            assert read.result().shape == (4, 4, 3)
    assert (Image.MAX_IMAGE_PIXELS, warnings.filters) == before


def test_deprecations_are_not_hidden():
    with decoding("a"), pytest.raises(DeprecationWarning):
        warnings.warn("old", DeprecationWarning, stacklevel=1)


@pytest.mark.parametrize("suffix", [".jpg", ".png", ".tif", ".webp", ".avif"])
def test_our_size_limit_counts_and_pillows_is_put_back(suffix, monkeypatch):
    path = save(pixels := photo(), f"a{suffix}")
    monkeypatch.setattr(Image, "MAX_IMAGE_PIXELS", 100)
    assert error(read_picture(path), pixels) < 8
    assert Image.MAX_IMAGE_PIXELS == 100


@pytest.mark.parametrize("options", JPEGS)
@pytest.mark.parametrize("filling", [bytes(4096), b"", b"\x55" * 4096], ids=["zero", "cut", "U"])
def test_a_damaged_jpeg_is_named(options, filling, caplog):
    data = save(photo(480, 320), "a.jpg", quality=92, **options).read_bytes()
    start = len(data) * 3 // 4
    start += data[start - 1] == 255
    Path("a.jpg").write_bytes(data[:start] + filling + data[start + 4096 :])
    try:
        read_picture("a.jpg")
        message = caplog.text
    except UnderpaintError as refusal:
        message = str(refusal)
    assert "damaged" in message


def test_a_jpeg_with_blocks_to_spare_is_named(caplog):
    data = save(photo(480, 320), "a.jpg").read_bytes()
    Path("a.jpg").write_bytes(data[:9000] + data[7000:])
    read_picture("a.jpg")
    assert "a.jpg: its data is damaged" in caplog.text


@pytest.mark.parametrize("options", [*JPEGS, {"subsampling": 0}, {"keep_rgb": True}])
@pytest.mark.parametrize("mode", ["RGB", "L", "CMYK"])
def test_a_sound_jpeg_is_not(options, mode, caplog):
    thumbnail = io.BytesIO()
    Image.fromarray(photo(16, 16)).save(thumbnail, "JPEG")
    flat = [np.full((200, 300, 3), level, np.uint8) for level in (0, 128, 255)]
    for pixels in (photo(97, 65), photo(1, 1), photo(300, 3), *flat):
        Image.fromarray(pixels).convert(mode).save("a.jpg", comment=thumbnail.getvalue(), **options)
        data = Path("a.jpg").read_bytes()
        for whole in (
            data,
            data + b"a motion photo's video" * 9,
            data[:-2] + bytes(99) + data[-2:],
        ):
            Path("a.jpg").write_bytes(whole)
            read_picture("a.jpg")
    assert not caplog.text


def test_a_plain_jpeg_needs_no_slow_import():
    script = (
        "import sys; from underpaint.media import outputs, pictures, stored, sixteen_bit\n"
        "pictures.read_picture('a.jpg')\n"
        "print(*{'av', 'cv2', 'imagecodecs', 'natsort', 'pillow_heif'} & set(sys.modules))"
    )
    save(photo(), "a.jpg")
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "\n"


def directory(tags, order):
    entries = (struct.pack(f"{order}HHII", tag, 4, 1, value) for tag, value in sorted(tags.items()))
    return struct.pack(f"{order}H", len(tags)) + b"".join(entries) + bytes(4)


def tiff(first, below=None, mark=b"", order="<"):
    """An 8x8 grey picture, with more tags and a sub-directory that may describe another."""
    grey = {256: 8, 257: 8, 258: 8, 259: 1, 262: 1, 273: 16, 278: 8, 279: 64}
    sub = directory(grey | below, order) if below else b""
    head = (b"II*\0" if order == "<" else b"MM\0*") + struct.pack(f"{order}I", 80 + len(sub))
    tags = grey | first | ({Tag.SubIFDs: 80} if below else {})
    Path("a.tif").write_bytes(head + mark.ljust(72, b"\0") + sub + directory(tags, order))
    return Path("a.tif")


@pytest.mark.parametrize("order", "<>")
@pytest.mark.parametrize(
    "layout",
    [
        {"first": {254: 1, Tag.DNGVersion: 1}, "below": {256: 64, 262: 32803}},
        {"first": {Tag.DNGVersion: 1, 262: 34892}},
        {"first": {254: 1}, "below": {262: 32803, 259: 34713}},
        {"first": {}, "below": {256: 64}},
        {"first": {262: 32803}},
        {"first": {}, "mark": b"CR\2\0"},
    ],
    ids=["DNG", "linear DNG", "NEF or ARW", "unmarked preview", "PEF", "CR2"],
)
def test_a_raw_file_is_refused(layout, order):
    path = tiff(order=order, **layout)
    for read in (read_picture, is_clip):
        with pytest.raises(UnderpaintError, match="raw file; develop it first"):
            read(path)


@pytest.mark.parametrize("head", [b"IIRO", b"IIU\0", b"FUJIFILMCCD-RAW", b"\0\0\0\x18ftypcrx "])
def test_other_raw_formats_are_named(head):
    Path("a").write_bytes(head + bytes(99))
    with pytest.raises(UnderpaintError, match="raw file"):
        is_clip(Path("a"))


def test_a_tiff_with_smaller_copies_beneath_is_read(caplog):
    assert read_picture(tiff({}, {254: 1, 256: 4})).shape == (8, 8, 3)
    assert not caplog.text
    read_picture(tiff({254: 1}))
    assert "reduced copy" in caplog.text


def test_a_tiffs_leading_thumbnail_is_skipped(caplog):
    whole = Image.fromarray(photo())
    whole.encoderinfo = {"tiffinfo": {Tag.NewSubfileType: 0}}
    marks = {Tag.NewSubfileType: 1}
    save(photo(12, 8), "a.tif", tiffinfo=marks, save_all=True, append_images=[whole])
    assert np.array_equal(read_picture("a.tif"), photo())
    assert not caplog.text
