"""Version 2 of the format, in which a painting that lacks a tenth of its area yields nothing.

Error correction also fills in erasures, so whatever lies under a code is only as safe as that code
is weak and evenly spread. The robust layer therefore has two parts. The base takes the same number
of slots in every block, has little parity, and is one all-or-nothing package. It holds all that
describes the photo, and the start of the small copy's package. The body, with more parity and
wherever it shows least, holds the rest of that package, which is useless without its start.
"""

import math
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from underpaint.errors import UnderpaintError
from underpaint.media.arrays import Pixels, size_of
from underpaint.reversible.dct import contents, depths
from underpaint.reversible.dct.contents import Contents
from underpaint.reversible.dct.payload import Payload
from underpaint.reversible.dct.reed_solomon import WORD, Code
from underpaint.watermark import aont, layout, qim
from underpaint.watermark.aont import DIGEST, digest

VERSION = 2
BASE_SLOTS = 4096  # at least, so that the 128 bits that resist a search are a small share
BASE_REDUNDANCY, BODY_REDUNDANCY = 16, 32  # bytes of parity in 255
LEAST_BODY = 128  # bytes; a shorter codeword has too little parity to mend anything
MEAN_DEPTH = 14  # slots a block: more restores better from a JPEG, and shows more grain
DIRECTORY = 3 * DIGEST + contents.SIZE  # bytes at the start of the base, before the depth map


class Plan:
    """Where the parts of the robust layer lie in a picture of one width and height."""

    def __init__(self, size: tuple[int, int]) -> None:
        self.size, self.blocks = size, layout.block_count(size)
        base_slots = math.ceil(BASE_SLOTS / self.blocks) * self.blocks
        self.body_start = layout.FRONT + base_slots
        self.base = Code(base_slots // 8, BASE_REDUNDANCY)
        self.head_start = DIRECTORY + depths.cell_count(size)
        # So many bytes of the small copy's package lie in the base.
        self.head_length = self.base.capacity - DIGEST - self.head_start

    def base_slots(self) -> NDArray[np.bool_]:
        return layout.slots(self.blocks, layout.FRONT, self.body_start)

    def body(self, depth_map: bytes) -> tuple[NDArray[np.bool_], Code]:
        """The body's slots under this depth map, and its code."""
        slots = layout.slots(self.blocks, self.body_start) & depths.slots(depth_map, self.size)
        return slots, Code(int(np.count_nonzero(slots)) // 8, BODY_REDUNDANCY)


def budgets(size: tuple[int, int]) -> tuple[int, int]:
    """The bytes for the small copy and for the fine one, in a picture of this width and height."""
    plan = Plan(size)
    body = max(plan.blocks * MEAN_DEPTH - plan.body_start, 0) // 8
    robust = plan.head_length + body * (WORD - BODY_REDUNDANCY) // WORD - DIGEST
    return min(robust, layout.MAX_ROBUST), size[0] * size[1] * 3 // 8 - DIGEST


def write(painting: Pixels, payload: Payload, tied: bool) -> tuple[qim.Bits, bytes]:
    """The bits of every block of the painting, and the bytes for the low bits of its pixels.

    If `tied`, the robust layer opens only while the fine layer is whole too.
    """
    plan = Plan(size_of(painting))
    robust, fine = payload.robust.data, payload.fine.data if payload.fine else b""
    robust_budget, fine_budget = budgets(plan.size)
    # A short copy is padded to the budget, or the grain's strength would tell its length.
    length = max(len(robust), robust_budget) + DIGEST
    depth_map = _depth_map(painting, plan, length - plan.head_length)
    body_slots, body = plan.body(depth_map)
    if plan.head_length + body.capacity < length or len(fine) > fine_budget:
        raise UnderpaintError("the hidden photo is too large for this painting")

    fine_layer = aont.wrap(fine, fine_budget + DIGEST)
    package = aont.wrap(robust, plan.head_length + body.capacity)
    base = digest(robust) + digest(fine) + Contents.of(payload).pack() + depth_map
    base += package[: plan.head_length]
    base = aont.wrap(digest(base) + base, plan.base.capacity, fine_layer if tied else b"")

    bits = layout.front(plan.blocks, bytes([VERSION, tied]))
    _fill(bits, plan.base_slots(), plan.base.encode(base))
    _fill(bits, body_slots, body.encode(package[plan.head_length :]))
    return bits, fine_layer


def _depth_map(painting: Pixels, plan: Plan, length: int) -> bytes:
    """A depth map under which the body holds `length` bytes."""
    coded = max(math.ceil(length * WORD / (WORD - BODY_REDUNDANCY)), LEAST_BODY) * (length > 0)
    return depths.choose(painting, plan.body_start + 8 * coded, plan.body_start // plan.blocks)


def _fill(bits: qim.Bits, slots: NDArray[np.bool_], values: NDArray[np.uint8]) -> None:
    """Put the values in these slots, leaving the last few unused if they make no whole byte."""
    bits.reshape(-1)[np.flatnonzero(slots)[: len(values)]] = values


def read(rgb: Pixels, luma: Pixels | qim.Floats, header: bytes) -> Payload | None:
    """The payload of a carrier with this header, or None if its small copy is damaged."""
    plan, soft, fine_layer = Plan(size_of(rgb)), qim.read_soft(luma), qim.low_bits(rgb)
    bases = _unwrapped(plan.base, soft[plan.base_slots()], tie=fine_layer if header[1] else b"")
    base = next((data for data in bases if digest(data[DIGEST:]) == data[:DIGEST]), None)
    if not base or not (listed := Contents.parse(base[3 * DIGEST : DIRECTORY], plan.size)):
        return None
    body_slots, body = plan.body(base[DIRECTORY : plan.head_start])
    for padded in _unwrapped(body, soft[body_slots], head=base[plan.head_start :]):
        if digest(robust := padded[: listed.robust.length]) == base[DIGEST : 2 * DIGEST]:
            fine = aont.unwrap(fine_layer)[0][: listed.fine.length]
            is_whole = digest(fine) == base[2 * DIGEST : 3 * DIGEST]
            return listed.payload(robust, fine if is_whole else None, VERSION)
    return None


def _unwrapped(
    code: Code, soft: qim.Floats, head: bytes = b"", tie: bytes = b""
) -> Iterator[bytes]:
    """Candidates for the data of the package that starts with `head` and goes on in these bits."""
    return (aont.unwrap(head + rest, tie)[0] for rest in code.decodings(soft))
