"""Tells a whole mesh file from one that was cut short.

VTK crashes on such a PLY file, and takes what there is of an STL file for all of it.
"""

import re
from pathlib import Path

BYTES = {
    **dict.fromkeys((b"char", b"uchar", b"int8", b"uint8"), 1),
    **dict.fromkeys((b"short", b"ushort", b"int16", b"uint16"), 2),
    **dict.fromkeys((b"double", b"float64"), 8),
}  # every other type has 4


def is_whole(path: Path) -> bool:
    check = {".ply": _is_whole_ply, ".stl": _is_whole_stl}.get(path.suffix.lower())
    return check is None or check(path.read_bytes())


def _is_whole_stl(data: bytes) -> bool:
    triangles = int.from_bytes(data[80:84], "little")
    return len(data) >= 84 + 50 * triangles or b"endsolid" in data[-1024:].lower()


def _is_whole_ply(data: bytes) -> bool:
    """Whether it holds as much as its header promises, if its faces are triangles."""
    header, _, body = data.partition(b"end_header")
    is_text, needed = b"format ascii" in header, 0
    for count, properties in re.findall(rb"(?m)^element \S+ (\d+)\s*((?:property .*\n)*)", header):
        types = re.findall(rb"property (?:list )?(\S+)", properties)
        types += 3 * re.findall(rb"property list \S+ (\S+) vertex_ind", properties)
        needed += int(count) * sum(1 if is_text else BYTES.get(name, 4) for name in types)
    return 0 < needed <= len(body.split() if is_text else body.partition(b"\n")[2])
