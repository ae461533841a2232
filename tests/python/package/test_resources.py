"""Memory and threads."""

import contextlib
import os
import pickle
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import ml_dtypes
import numpy as np
import opweave
import pytest


def resident_bytes():
    return int(Path("/proc/self/statm").read_text().split()[1]) * os.sysconf("SC_PAGESIZE")


def test_trimming_gives_a_large_block_back():
    def mapped_bytes():
        return int(Path("/proc/self/statm").read_text().split()[0]) * os.sysconf("SC_PAGESIZE")

    opweave.empty([200 << 20], dtype="uint8")
    kept = mapped_bytes()
    opweave.trim_scratch()
    assert mapped_bytes() < kept - (100 << 20)


def test_a_million_calls_leak_nothing():
    array = np.arange(6.0).reshape(2, 3)
    narrow, size = array.astype(ml_dtypes.bfloat16), [3, 2]
    tensor, outputs = opweave.clone(array), opweave.median(array, 1)

    class Producer:
        __dlpack__, __dlpack_device__ = array.__dlpack__, array.__dlpack_device__

    producer = Producer()
    calls = [
        lambda: opweave.median(tensor),
        lambda: opweave.median(array, dim=1),
        lambda: opweave.median(narrow, np.int64(0)),
        lambda: opweave.call("median.dim", tensor, 1, out=outputs),
        lambda: opweave.view(producer, size),
        lambda: opweave.view(array, np.int64),
        lambda: opweave.pad(tensor, size, value=0.5).tolist(),
        lambda: opweave._to_copy(array, device="cpu", memory_format="contiguous_format"),
        lambda: np.from_dlpack(opweave.from_dlpack(array[::-1])),
        lambda: np.asarray(tensor),
        lambda: tensor.__dlpack__(),
        lambda: (tensor.shape, tensor.dtype, tensor.device),
        lambda: pickle.loads(pickle.dumps(tensor)),
        lambda: opweave.median(array, 7),
        lambda: opweave.median(array, "no fit"),
        lambda: opweave.kthvalue(array, 2**70),
    ]

    def run(count):
        for call in calls:
            for _ in range(count // len(calls)):
                with contextlib.suppress(opweave.Error):
                    call()
        watched = [array, narrow, size, tensor, producer, *outputs, type(outputs), opweave.Tensor]
        return [sys.getrefcount(each) for each in watched], resident_bytes()

    references, resident = run(20_000)
    references_after, resident_after = run(1_000_000)
    assert references_after == references
    # The smallest block, leaked by just one of the calls, would come to 1 MB.
    assert resident_after - resident < 500_000


@pytest.mark.parametrize(
    ("size", "width", "releases"), [(1 << 20, 0, True), (4, 1 << 20, True), (4, 1, False)]
)
def test_only_long_calls_release_the_gil(size, width, releases):
    x, go, ran = opweave.from_dlpack(np.ones(size)), threading.Event(), []
    other = threading.Thread(target=lambda: go.wait() and ran.append(True))
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1000)  # so the other thread runs only if this one lets it
    try:
        other.start()
        go.set()
        for _ in range(2000):
            if not ran:
                opweave.pad(x, (width, 0))
        assert bool(ran) == releases
    finally:
        sys.setswitchinterval(interval)
        other.join()


def test_threads_share_a_tensor():
    array = np.random.default_rng(0).standard_normal((64, 999))
    x = opweave.from_dlpack(array)
    with ThreadPoolExecutor(4) as pool:
        columns = pool.map(lambda k: opweave.kthvalue(x, k).values.tolist(), range(1, 100))
    assert list(columns) == np.sort(array).T[:99].tolist()


def test_the_cap_on_threads_belongs_to_its_thread():
    def capped():
        opweave.set_max_threads(1)
        return opweave.max_threads()

    before = opweave.max_threads()
    with ThreadPoolExecutor(1) as pool:
        assert pool.submit(capped).result() == 1
    assert opweave.max_threads() == before
