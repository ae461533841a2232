"""Checks that the libraries agree, and times them."""

import ctypes
import math
import platform
import time
import timeit
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import cuda_timer
import data
import opweave
import torch
from peers import Call, Calls
from workloads import Workload

_LEAST_SAMPLES = 3
_TURNS = 3  # a shared machine changes speed by the second, so one turn each is a lottery
_SHORTEST_SAMPLE = 2e-4  # shorter calls are timed in batches
_HOPELESS = 4  # a peer whose first call takes this many times the best is not run again
_LONG_CALL = 1.0  # seconds, from which a peer's first call is its only one
_BANDWIDTH_BYTES = 512 << 20


class DisagreementError(Exception):
    """A peer's results are not Opweave's, so their times say nothing."""


@dataclass(frozen=True)
class Row:
    workload: Workload
    peer: str
    peer_seconds: float
    seconds: float
    floor_seconds: float | None

    @property
    def ratio(self) -> float:
        return self.peer_seconds / self.seconds

    @property
    def meets_bar(self) -> bool:
        if self.workload.floor_bar and self.floor_seconds:
            return self.floor_seconds / self.seconds >= self.workload.floor_bar
        return self.ratio >= self.workload.bar


@dataclass(frozen=True)
class Timed:
    """A call of one library, ready to be repeated."""

    call: Call
    restores: Sequence[Call] = ()  # they undo what it wrote, outside the time
    is_on_host: bool = False  # it queues nothing on a card, as with a view
    calls_per_run: int = 1


@dataclass(frozen=True)
class Stopwatch:
    device: str
    budget: float  # seconds for each turn of a library

    @property
    def turns(self) -> int:
        return _TURNS if self.device == "cpu" else 1

    def best(self, call: Call, least_samples: int = _LEAST_SAMPLES) -> float:
        settle()
        return self.seconds(Timed(call), least_samples)

    def seconds(self, timed: Timed, least_samples: int = 1) -> float:
        """Of one call: the least on the host, and the median on a card."""
        if self.device != "cpu" and not timed.is_on_host:
            return cuda_timer.device_seconds(timed.call, timed.restores, self.device)
        timer = timeit.Timer(timed.call, setup=lambda: [restore() for restore in timed.restores])
        deadline = time.perf_counter() + self.budget
        batch = 1
        while (first := timer.timeit(batch)) < _SHORTEST_SAMPLE and not timed.restores:
            batch *= 4
        samples = [first]
        while len(samples) < least_samples or time.perf_counter() < deadline:
            samples.append(timer.timeit(batch))
        return min(samples) / batch / timed.calls_per_run

    def _now(self) -> float:
        if self.device != "cpu":
            torch.cuda.synchronize(self.device)
        return time.perf_counter()

    def bandwidth(self) -> float:
        """Bytes a second, far beyond any cache: on a card a copy's, else the better of a read's."""
        memory = torch.ones(_BANDWIDTH_BYTES // 4, device=self.device)
        source, target = memory.chunk(2)
        calls: list[Call] = [lambda: target.copy_(source)]
        calls += [memory.sum] if self.device == "cpu" else []
        return _BANDWIDTH_BYTES / min(map(self.best, calls))

    def prepare(self, workload: Workload) -> tuple[torch.Tensor, Calls]:
        x = data.make(workload.shape, workload.dtype, workload.pattern, workload.dim, self.device)
        return x, workload.make_calls(x)

    def checked(self, workload: Workload) -> Timed:
        """Opweave's call, once its results have matched the first peer's."""
        x, calls = self.prepare(workload)
        name, peer = next(iter(calls.peers.items()))
        check(name, x, calls, as_tensors(calls.ours()), as_tensors(peer()))
        return Timed(calls.ours, calls_per_run=calls.calls_per_run)

    def run(self, workload: Workload, bandwidth: float) -> Row:
        x, calls = self.prepare(workload)
        ours = as_tensors(calls.ours())
        peer_seconds, peer = math.inf, ""
        for name, call in calls.peers.items():
            started = self._now()
            results = call()
            first = self._now() - started
            check(f"{workload.label}: {name}", x, calls, ours, as_tensors(results))
            del results
            if first >= _LONG_CALL:
                peer_seconds, peer = min((peer_seconds, peer), (first, name))
            elif first < max(_HOPELESS * peer_seconds, self.budget / _LEAST_SAMPLES):
                peer_seconds, peer = min((peer_seconds, peer), (self.best(call), name))
        moved = sum(tensor.nbytes for tensor in (x, *calls.also_read, *ours))
        del ours
        floor = moved / bandwidth if workload.has_floor else None
        seconds = self.best(calls.ours)
        for _ in range(self.turns - 1):
            if peer_seconds < _LONG_CALL:
                peer_seconds = min(peer_seconds, self.best(calls.peers[peer], least_samples=1))
            seconds = min(seconds, self.best(calls.ours, least_samples=1))
        return Row(
            workload, peer, peer_seconds / calls.calls_per_run, seconds / calls.calls_per_run, floor
        )


def keep_freed_memory() -> None:
    """Or glibc would make some rows pay for page faults, depending on what ran before them."""
    if platform.libc_ver()[0] == "glibc":
        mallopt, trim_threshold, mmap_threshold = ctypes.CDLL(None).mallopt, -1, -3
        mallopt(trim_threshold, 1 << 30)
        mallopt(mmap_threshold, 32 << 20)  # the most that it takes


def settle() -> None:
    """Waits, for a second at most, until no library's idle threads still spin."""
    pause = 0.01
    for _ in range(100):
        used = time.process_time()
        time.sleep(pause)
        if time.process_time() - used < pause / 10:
            return


def as_tensors(results: Any) -> list[torch.Tensor]:
    return [
        torch.from_dlpack(each) if isinstance(each, opweave.Tensor) else torch.as_tensor(each)
        for each in (results if isinstance(results, tuple | list) else [results])
        if each is not None
    ]


def check(
    who: str,
    x: torch.Tensor,
    calls: Calls,
    ours: list[torch.Tensor],
    theirs: list[torch.Tensor],
) -> None:
    """Peers leave the order of ties open, so indices need only lead to the same values."""
    values, expected = ours[0], theirs[0]
    if len(ours) != len(theirs) or values.shape != expected.shape:
        raise DisagreementError(f"{who} gives results of another shape")
    if calls.tolerance:
        error = (values.float() - expected.float()).abs().max()
        agrees = bool(error <= calls.tolerance * expected.float().abs().max())
    else:
        agrees = values.dtype == expected.dtype and torch.equal(values, expected)
    if not agrees:
        raise DisagreementError(f"{who} gives other values")
    if (dim := calls.index_dim) is not None:
        indices = ours[1] if ours[1].ndim == x.ndim else ours[1].unsqueeze(dim)
        if not torch.equal(x.gather(dim, indices).view(values.shape), values):
            raise DisagreementError(f"{who}: Opweave's indices do not lead to its values")
