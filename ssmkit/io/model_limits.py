"""How large a shape model may claim to be. Far above real use, and checked before any reading."""

from pathlib import Path

from ssmkit.errors import InputError

MOST_VERTICES = 500_000
MOST_SHAPES = 100_000  # modes, or subjects
MOST_NUMBERS = 2_000_000_000  # 8 GB of modes


def require_modest(path: Path, vertices: int, shapes: int = 1) -> None:
    for claimed, most, what in (
        (vertices, MOST_VERTICES, "vertices"),
        (shapes, MOST_SHAPES, "modes or subjects"),
        (3 * vertices * shapes, MOST_NUMBERS, "coordinates"),
    ):
        if claimed > most:
            raise InputError(
                f"{path.name} claims {claimed:,} {what}, and the limit is {most:,}. "
                "If it is not damaged, save it with fewer."
            )
