"""Packs the names of the operators that a slim build lacks, which would be a tenth of its size.

Each name is the length that it shares with the one before, plus 1, then its own ending and a zero.
A byte from 128 up stands for a pair of bytes. runtime/dispatch/left_out.c unpacks them.
"""

from collections import Counter
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

_FIRST_PAIR, _MOST_SHARED = 128, 126


class PackedNames(NamedTuple):
    packed: bytes
    pairs: bytes
    size: int  # of the names, each with a zero after it, and one more zero


def pack(names: Sequence[str]) -> PackedNames:
    packed, pairs = b"", b""
    for earlier, name in pairwise(["", *names]):
        shared = max(n for n in range(min(len(name), _MOST_SHARED) + 1) if earlier[:n] == name[:n])
        packed += bytes([shared + 1]) + name[shared:].encode("ascii") + b"\0"
    for code in range(_FIRST_PAIR, 256):
        commonest = Counter(pairwise(packed)).most_common(1)
        if not commonest or commonest[0][1] < 3:
            break
        pair = bytes(commonest[0][0])
        packed, pairs = packed.replace(pair, bytes([code])), pairs + pair
    return PackedNames(packed, pairs, sum(len(name) + 1 for name in names) + 1)
