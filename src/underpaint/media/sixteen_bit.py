"""PNG and TIFF at 16 bits, as uint16 pixels. Pillow reads their tags, but keeps only 8 bits."""

import io
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
from PIL import ExifTags, Image
lazy import imagecodecs

from underpaint.media.arrays import Pixels, from_floats, is_float_array, size_of
from underpaint.media.decoding import check_size, decoding
from underpaint.media.pictures import open_picture
from underpaint.media.profiles import deep_to_srgb, profile_of

FORMATS = ("PNG", "TIFF")
WHITE = 65535
PNG_HEADER = 33  # bytes of the signature and the first chunk
# For each EXIF orientation: quarter turns anticlockwise, after any mirroring.
TURNS = {2: (0, -1), 3: (2, 1), 4: (2, -1), 5: (1, -1), 6: (3, 1), 7: (3, -1), 8: (1, 1)}

Tag = ExifTags.Base


def read_deep(path: Path) -> Pixels | None:
    """As `read_picture`, but uint16. None unless the file is a 16-bit grey or RGB PNG or TIFF."""
    with open_picture(path) as image, decoding(path):
        tags = getattr(image, "tag_v2", {})
        if not _is_deep(image, tags):
            return None
        if image.format == "PNG":
            values = np.atleast_3d(imagecodecs.png_decode(path.read_bytes()))
        else:
            values = np.atleast_3d(imagecodecs.tiff_decode(path.read_bytes(), index=image.tell()))
        turns, mirror = TURNS.get(image.getexif().get(Tag.Orientation, 1), (0, 1))
        profile = profile_of(image, None)
    if tags.get(Tag.PlanarConfiguration) == 2 and tags.get(Tag.SamplesPerPixel, 1) > 1:
        values = np.moveaxis(values, 0, 2)
    values = np.rot90(values[:, ::mirror], turns)
    colours, extra = np.split(values, [1 if values.shape[2] < 3 else 3], axis=2)
    kind = tags.get(Tag.ExtraSamples, (2,))[0]  # 0 is not alpha, 1 is premultiplied, 2 straight
    alpha = extra[..., :1] if kind and extra.size and extra[..., 0].min() < WHITE else None
    if alpha is not None and kind == 1:
        colours = (colours * (np.float32(WHITE) / alpha.clip(1))).clip(0, WHITE).astype(np.uint16)
    rgb = deep_to_srgb(np.ascontiguousarray(colours), profile, path)
    return rgb if alpha is None else np.dstack([rgb * (alpha > 0), alpha])


def deep_pixels(picture: object) -> Pixels | None:
    """A uint16 or float array of shape (H, W, 3) or (H, W, 4) as uint16; else None."""
    if not isinstance(picture, np.ndarray) or picture.shape[2:] not in ((3,), (4,)):
        return None
    check_size(size_of(picture), "the array")
    if is_float_array(picture):
        return from_floats(picture)
    return picture if picture.dtype == np.uint16 else None


def _is_deep(image: Image.Image, tags: Any) -> bool:
    if image.format == "PNG":
        return ";16" in str(getattr(image, "tile", [])[0].args)
    return (
        set(tags.get(Tag.BitsPerSample, ())) == {16}
        and set(tags.get(Tag.SampleFormat, (1,))) == {1}
        and tags.get(Tag.PhotometricInterpretation) in (1, 2)
    )


def encode_deep(pixels: Pixels, options: dict[str, Any], file: BinaryIO) -> None:
    """Write uint16 pixels as a PNG or TIFF, with the tags among Pillow's save `options`."""
    if options["format"] == "TIFF":
        _write_tiff(pixels, options, file)
        return
    png = imagecodecs.PNG
    data = imagecodecs.png_encode(pixels, strategy=png.STRATEGY.RLE, filter=png.FILTER.SUB)
    Image.new("RGB", (1, 1)).save(tagged := io.BytesIO(), **options)
    chunks = tagged.getvalue()[PNG_HEADER : tagged.getvalue().rindex(b"IDAT") - 4]
    file.writelines([data[:PNG_HEADER], chunks, memoryview(data)[PNG_HEADER:]])


def _write_tiff(pixels: Pixels, options: dict[str, Any], file: BinaryIO) -> None:
    """EXIF is a TIFF without pixels. Compression would gain little on the low bits' noise."""
    (height, width, channels), tags = pixels.shape, Image.Exif()
    tags.endian = "<"
    tags.update(options.get("tiffinfo", {}))
    tags.update({Tag.ImageWidth: width, Tag.ImageLength: height, Tag.SamplesPerPixel: channels})
    tags.update({Tag.BitsPerSample: (16,) * channels, Tag.PhotometricInterpretation: 2})
    tags.update({Tag.Compression: 1, Tag.InterColorProfile: options["icc_profile"]})
    # Pillow counts the strip's offset from the end of the tags.
    tags.update({Tag.StripOffsets: 0, Tag.RowsPerStrip: height, Tag.StripByteCounts: pixels.nbytes})
    if channels == 4:
        tags[Tag.ExtraSamples] = 2
    file.write(tags.tobytes().removeprefix(b"Exif\0\0"))
    file.write(np.ascontiguousarray(pixels, "<u2").data)
