"""Reading version 1 of the format. It is not written, as a crop of it can give the photo away."""

import numpy as np

from underpaint.media.arrays import Pixels, size_of
from underpaint.reversible.dct import depths
from underpaint.reversible.dct.contents import Contents
from underpaint.reversible.dct.payload import Payload
from underpaint.watermark import aont, layout, qim

MAP_PARITY, BODY_PARITY = 64, 32  # bytes in each codeword


def read(rgb: Pixels, luma: Pixels | qim.Floats, header: bytes) -> Payload | None:
    """The payload of a carrier with this header, or None if its small copy is damaged."""
    size = size_of(rgb)
    contents = Contents.parse(header[1:], size)
    map_bits = layout.coded_bits(depths.cell_count(size), MAP_PARITY)
    depth_map = layout.decode(layout.read_slots(luma, layout.FRONT, map_bits), MAP_PARITY)
    if not contents or not depth_map:
        return None
    count = layout.block_count(size)
    body = layout.slots(count, layout.FRONT + map_bits) & depths.slots(depth_map, size)
    order = layout.order(count)
    bits = qim.read_soft(luma)[order][body[order]] > 0
    length = layout.coded_bits(contents.robust.length + aont.DIGEST, BODY_PARITY)
    if not (robust := _unwrap(layout.decode(bits[:length].view(np.uint8), BODY_PARITY))):
        return None
    fine = _unwrap(qim.low_bits(rgb)[: contents.fine.length + aont.DIGEST])
    return contents.payload(robust, fine, version=1)


def _unwrap(package: bytes) -> bytes | None:
    """The data, or None if it is damaged. In this version the key is the data's digest."""
    data, key = aont.unwrap(package)
    return data if aont.digest(data) == key else None
