import numpy as np
import pytest

from underpaint.reversible.dct.reed_solomon import Code

CODE = Code(170, 16)  # one codeword, whose 10 bytes of parity mend 5 by algebra
DATA = np.random.default_rng(0).bytes(CODE.capacity)


@pytest.mark.parametrize(
    ("doubtful", "certain", "is_mended"),
    [(0, 0, True), (40, 0, True), (40, 1, True), (40, 2, True), (0, 5, True), (40, 9, False)],
)
def test_doubtful_errors_and_a_few_certain_ones_are_mended(doubtful, certain, is_mended):
    rng = np.random.default_rng(1)
    soft = (2.0 * CODE.encode(DATA) - 1) * rng.uniform(1, 4, 8 * 170)
    wrong = rng.permutation(len(soft))
    soft[wrong[:doubtful]] *= -0.1
    soft[wrong[doubtful : doubtful + certain]] *= -2
    assert (DATA in CODE.decodings(soft)) == is_mended


@pytest.mark.parametrize("length", [0, 1, 7, 8, 255, 256, 1000])
def test_a_code_fills_any_length(length):
    code = Code(length, 32)
    data = np.random.default_rng(0).bytes(code.capacity)
    bits = code.encode(data)
    assert len(bits) == 8 * length
    assert list(code.decodings(bits - 0.5)) == [data, data]
