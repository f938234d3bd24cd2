"""Anyone can write a carrier, checksums and all."""

from contextlib import suppress
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from samples import photo

from underpaint import DamagedError, UnderpaintError, inspect, restore
from underpaint.reversible.dct import version2
from underpaint.reversible.dct.carrier import embed
from underpaint.reversible.dct.compression import Codec, compress, expand
from underpaint.reversible.dct.contents import Contents
from underpaint.reversible.pictures import pack
from underpaint.watermark import layout, qim
from underpaint.watermark.aont import unwrap, wrap

PHOTO = photo(176, 128)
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


@settings(seeded, max_examples=1000)
@given(edits)
def test_contents_that_parse_fit_their_carrier(payload, changes):
    contents = Contents.parse(edited(Contents.of(payload).pack(), changes), (176, 128))
    for entry in (contents.robust, contents.fine) if contents else ():
        assert entry.length <= 48_000
        assert not entry.length or entry.width * entry.height <= 176 * 128


def with_header(fields):
    bits = layout.front(layout.block_count((176, 128)), fields)
    return qim.write(PHOTO, bits).round().astype(np.uint8)


@settings(seeded, max_examples=20)
@given(st.sampled_from([b"\1", b"\2"]), st.binary(max_size=21))
def test_a_header_with_nothing_behind_it_is_damage(version, rest):
    with pytest.raises(DamagedError):
        inspect(with_header(version + rest))


def test_a_later_version_asks_for_an_upgrade():
    with pytest.raises(UnderpaintError, match="newer"):
        inspect(with_header(b"\3"))


@pytest.mark.parametrize("depth", [0, 255])
def test_a_false_depth_map_is_damage(payload, monkeypatch, depth):
    monkeypatch.setattr(version2, "_depth_map", lambda *_: bytes([depth]) * 24)
    body = version2.Plan.body
    monkeypatch.setattr(version2.Plan, "body", lambda plan, _: body(plan, bytes([18]) * 24))
    carrier = embed(PHOTO, payload)
    monkeypatch.undo()
    with pytest.raises(DamagedError):
        inspect(carrier)


def test_a_payload_that_does_not_fit_is_refused(payload):
    with pytest.raises(UnderpaintError, match="too large"):
        embed(PHOTO, replace(payload, robust=replace(payload.robust, data=bytes(2000))))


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
    package = wrap(b"", 116)
    assert unwrap(package)[0] == bytes(100)
    for i, byte in enumerate(package):
        assert unwrap(edited(package, [(i, byte ^ 1)]))[0].count(0) < 12


def test_ordinary_pictures_hold_nothing():
    assert not any(inspect(photo(128 + i, 200 - i)) for i in range(60))
