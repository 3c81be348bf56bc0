#!/usr/bin/env python3
"""Makes a run of many ranks out of a small finished one, for trying reports at scale.

Each new rank is a copy of an old one, with its peers shifted along, its times varied by up to a
tenth, and 64 ranks to a host. Event logs are left out. docs/run-directory.md has the format.
"""

import argparse
import random
import shutil
import struct
from collections.abc import Iterator
from pathlib import Path

USED, RANK, HOST, RECORDS = 16, 24, 52, 200  # Offsets in a rank's header.
TEXT, TABLE = 1, 2
RANKS_ON_HOST = 64


def records(content: bytes) -> Iterator[tuple[int, int, bytes]]:
    """Each record's offset, type and payload."""
    offset = RECORDS
    while offset < len(content):
        size, kind = struct.unpack_from("<II", content, offset)
        yield offset, kind, content[offset + 8:offset + 8 + size]
        offset += 8 + size + -size % 8


class Original:
    """A rank's file, and where its peers and its times are."""

    def __init__(self, file: Path) -> None:
        content = file.read_bytes()
        self.content = content[:struct.unpack_from("<Q", content, USED)[0]]
        self.peers: list[int] = []
        self.times: list[int] = []
        columns: dict[int, list[tuple[bytes, bytes]]] = {}
        for offset, kind, payload in records(self.content):
            if kind == TABLE:
                fields = payload.split(b"\0")[3:]
                columns[offset // 8] = list(zip(fields[0::5], fields[1::5]))
            for name, shape in columns.get(kind, []):
                if name in (b"peer", b"target") and shape.startswith(b"i"):
                    self.peers.append(offset + 8 + int(shape[2:]))
                elif shape[:2] in (b"c+", b"d+"):
                    self.times.append(offset + 8 + int(shape[2:]))

    def copy(self, rank: int, size: int, pace: float) -> bytes:
        content = bytearray(self.content)
        shift = rank - struct.unpack_from("<i", content, RANK)[0]
        for at in self.peers:
            if (peer := struct.unpack_from("<i", content, at)[0]) >= 0:
                struct.pack_into("<i", content, at, (peer + shift) % size)
        for at in self.times:
            if (ticks := struct.unpack_from("<q", content, at)[0]) > 0:
                struct.pack_into("<q", content, at, int(ticks * pace))
        struct.pack_into("<ii", content, RANK, rank, size)
        struct.pack_into("<I", content, HOST, len(content) // 8)
        content += struct.pack("<II8s", 8, TEXT, b"node%04d" % (rank // RANKS_ON_HOST))
        struct.pack_into("<Q", content, USED, len(content))
        return bytes(content)


def multiply(run: Path, out: Path, size: int) -> None:
    count = len(list(run.glob("rank-*.tap")))
    originals = [Original(run / f"rank-{rank}.tap") for rank in range(count)]
    shutil.copytree(run, out, ignore=shutil.ignore_patterns("rank-*"))
    paces = random.Random(size)
    for rank in range(size):
        content = originals[rank % count].copy(rank, size, paces.uniform(0.9, 1))
        (out / f"rank-{rank}.tap").write_bytes(content)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("run", type=Path)
    parser.add_argument("out", type=Path)
    parser.add_argument("ranks", type=int)
    arguments = parser.parse_args()
    multiply(arguments.run, arguments.out, arguments.ranks)
