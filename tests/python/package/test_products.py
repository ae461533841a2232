"""What the generated checks of the matrix products cannot see."""

import numpy
import opweave
import pytest

SHAPES = {
    "packed": ((131, 300), (300, 277)),
    "few rows": ((3, 2500), (2500, 333)),
    "few columns": ((333, 2500), (2500, 2)),
    "slabs": ((6, 40000), (40000, 7)),
    "dot": ((300_001,), (300_001,)),
    "batch": ((3, 1, 40, 50), (5, 50, 60)),
}


@pytest.mark.parametrize("order", "CF")
@pytest.mark.parametrize("dtype", ["float16", "float32", "float64", "complex64"])
@pytest.mark.parametrize("shapes", SHAPES.values(), ids=SHAPES)
def test_product_has_the_same_bits_for_any_thread_count(shapes, dtype, order):
    random = numpy.random.default_rng(0)
    left, right = (random.standard_normal(shape).astype(dtype, order) for shape in shapes)
    results = set()
    try:
        for threads in (1, 2, 0):
            opweave.set_max_threads(threads)
            results.add(numpy.asarray(opweave.matmul(left, right)).tobytes())
    finally:
        opweave.set_max_threads(0)
    assert len(results) == 1


def test_long_float32_sum_goes_on_growing_past_its_significand():
    ones = numpy.broadcast_to(numpy.float32(1), (2**24 + 2**20,))
    assert opweave.matmul(ones, ones).item() == len(ones)
