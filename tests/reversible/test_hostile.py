"""Anyone can write a carrier, checksums and all."""

import zlib
from contextlib import suppress
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from samples import photo

from underpaint import DamagedError, UnderpaintError, inspect, restore
from underpaint.reversible.dct import layout
from underpaint.reversible.dct.carrier import embed
from underpaint.reversible.dct.copies import Codec, compress, expand
from underpaint.reversible.dct.header import SIZE, Header
from underpaint.reversible.dct.sealing import unwrap, wrap
from underpaint.reversible.pictures import pack

PHOTO = photo(176, 128)
BUDGETS = layout.budgets((176, 128))
seeded = settings(derandomize=True, deadline=None, database=None)
edits = st.lists(st.tuples(st.integers(0, 10**6), st.integers(0, 255)), min_size=1, max_size=6)


@pytest.fixture(scope="module")
def payload():
    return pack(PHOTO, "photo")


def edited(data, changes):
    data = bytearray(data)
    for place, value in changes:
        data[place % len(data)] = value
    return bytes(data)


def signed(fields):
    return fields + zlib.crc32(fields).to_bytes(4)


@settings(seeded, max_examples=1000)
@given(edits)
def test_a_header_that_parses_fits_its_carrier(payload, changes):
    fields = edited(Header.of(payload).pack()[:-4], changes)
    with suppress(UnderpaintError):
        header = Header.parse(signed(fields), (176, 128), BUDGETS, "a.png")
        for entry, budget in zip(
            (header.robust, header.fine) if header else (), BUDGETS, strict=False
        ):
            assert entry.length <= budget
            assert not entry.length or entry.width * entry.height <= 176 * 128


@seeded
@given(st.binary(max_size=2 * SIZE))
def test_random_bytes_are_no_header(data):
    assert Header.parse(data, (176, 128), BUDGETS, "a.png") is None


def test_a_later_version_asks_for_an_upgrade(payload):
    with pytest.raises(UnderpaintError, match="newer"):
        Header.parse(signed(b"\2" + Header.of(payload).pack()[1:-4]), (176, 128), BUDGETS, "a.png")


@settings(seeded, max_examples=60)
@given(edits, st.sampled_from(Codec))
def test_a_mangled_copy_is_refused_or_has_the_right_size(payload, changes, codec):
    fine = replace(payload.fine, codec=codec, data=edited(payload.fine.data, changes))
    with suppress(DamagedError):
        assert restore(embed(PHOTO, replace(payload, fine=fine))).size == (176, 128)


@pytest.mark.parametrize(
    ("size", "budget"), [((640, 480), 9000), ((640, 480), 99_000), ((1400, 900), 99_000)]
)
def test_a_copy_larger_than_it_claims_is_not_decoded(size, budget):  # in each codec
    codec, data = compress(np.zeros((*size[::-1], 3), np.uint8), budget)
    assert expand(codec, data, size) is not None
    assert expand(codec, data, (176, 128)) is None


def test_one_wrong_bit_gives_nothing_of_a_wrapped_copy():
    wrapped = wrap(bytes(100))
    assert unwrap(wrapped) == bytes(100)
    assert all(unwrap(edited(wrapped, [(i, wrapped[i] ^ 1)])) is None for i in range(len(wrapped)))


def test_ordinary_pictures_hold_nothing():
    assert not any(inspect(photo(128 + i, 200 - i)) for i in range(60))
